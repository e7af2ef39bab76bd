package ${package};

import dev.relay.api.event.Event;
import dev.relay.api.feed.AmiRelayIn;
import dev.relay.api.feed.FeedHandler;
import dev.relay.api.feed.Session;
import java.nio.ByteBuffer;
import java.time.Duration;

/** Publishes numbered ticks, and after any restart goes on from the last that the relay stored. */
final class TickerFeed implements FeedHandler {
    private final String symbol;
    private final Duration interval;
    private Session session;
    private long last;

    TickerFeed(String symbol, Duration interval) {
        this.symbol = symbol;
        this.interval = interval;
    }

    @Override
    public void start(AmiRelayIn in) throws Exception {
        session = in.resume("ticker", "simulated", symbol, null).get();
        byte[] position = session.position();
        last = position == null ? 0 : ByteBuffer.wrap(position).getLong();
    }

    @Override
    public Duration poll() {
        last++;
        session.publish(Event.upsert("Tick", symbol + "-" + last).with("symbol", symbol).with("n", last));
        session.commit(ByteBuffer.allocate(8).putLong(last).array());
        return interval;
    }
}
