package ${package};

import dev.relay.api.feed.FeedHandler;
import dev.relay.api.feed.FeedHandlerFactory;
import dev.relay.api.plugin.Option;
import dev.relay.api.plugin.OptionType;
import dev.relay.api.plugin.Options;
import java.util.List;
import org.osgi.service.component.annotations.Component;

/** Tells the relay of the feed handler: its type, its options, and how to make one. */
@Component
public final class TickerFeedFactory implements FeedHandlerFactory {
    @Override
    public String type() {
        return "${artifactId}";
    }

    @Override
    public List<Option> options() {
        return List.of(
                Option.of("symbol", OptionType.TEXT, "ACME", "The symbol of the ticks"),
                Option.of("interval", OptionType.DURATION, "1s", "The time between ticks"));
    }

    @Override
    public FeedHandler create(Options options) {
        return new TickerFeed(options.text("symbol"), options.duration("interval"));
    }
}
