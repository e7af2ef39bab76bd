package dev.relay.harness;

import static java.util.Objects.requireNonNull;

import dev.relay.api.event.Shape;
import dev.relay.api.feed.AmiRelayIn;
import dev.relay.api.feed.FeedHandler;
import dev.relay.api.feed.FeedHandlerFactory;
import dev.relay.api.feed.Session;
import dev.relay.api.plugin.Option;
import dev.relay.api.plugin.OptionType;
import dev.relay.api.plugin.Options;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A vendor's plugin. It publishes the rows 1, 2, 3 and so on, in runs, and resumes exactly. Its jar may give it a fault. */
public final class CountingFeed implements FeedHandlerFactory {
    private static final ThreadLocal<Object> STICKY = new ThreadLocal<>();

    private final String fault = CountingFeed.class.getResource("/fault/start") != null ? "start" : "";

    private static final class OwnException extends RuntimeException {
        private static final long serialVersionUID = 1;

        OwnException(String message) {
            super(message);
        }
    }

    public CountingFeed() {
        if (CountingFeed.class.getResource("/fault/construction") != null) {
            throw new OwnException("broken on purpose");
        }
    }

    @Override
    public String type() {
        return "counting";
    }

    @Override
    public List<Option> options() {
        return List.of(
                Option.of("type", OptionType.TEXT, "Row", "The object type"),
                Option.of("rows", OptionType.NUMBER, "50", "Rows each millisecond"),
                Option.secret("password", "Not used"));
    }

    @Override
    public void validate(Options options) {
        STICKY.set(this);
    }

    @Override
    public FeedHandler create(Options options) {
        return new Handler(Shape.of(options.text("type")), options.number("rows", 1, 10_000), fault.equals("start"));
    }

    private static final class Handler implements FeedHandler {
        private final Shape shape;
        private final long rows;
        private final boolean broken;
        private @Nullable Session session;
        private long last;

        Handler(Shape shape, long rows, boolean broken) {
            this.shape = shape;
            this.rows = rows;
            this.broken = broken;
        }

        @Override
        public void start(AmiRelayIn in) throws Exception {
            STICKY.set(this);
            session = in.resume("counter", "nowhere", "count", null).get();
            byte[] position = session.position();
            last = position == null ? 0 : ByteBuffer.wrap(position).getLong();
            if (broken) {
                throw new OwnException("broken on purpose");
            }
        }

        @Override
        @SuppressWarnings("FutureReturnValueIgnored") // The callback is there to reach another of the host's threads.
        public Duration poll() {
            Session open = requireNonNull(session);
            for (int i = 0; i < rows; i++) {
                open.writer().id(Long.toString(++last)).upsert(shape);
            }
            open.commit(ByteBuffer.allocate(8).putLong(last).array()).safe().thenRun(() -> STICKY.set(this));
            return Duration.ofMillis(1);
        }

        @Override
        public void stop() {
            throw new OwnException("thrown on purpose");
        }
    }
}
