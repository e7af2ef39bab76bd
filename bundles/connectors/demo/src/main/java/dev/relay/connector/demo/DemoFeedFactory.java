package dev.relay.connector.demo;

import dev.relay.api.feed.FeedHandler;
import dev.relay.api.feed.FeedHandlerFactory;
import dev.relay.api.plugin.Option;
import dev.relay.api.plugin.OptionType;
import dev.relay.api.plugin.Options;
import java.util.List;
import org.osgi.service.component.annotations.Component;

/** The feed handler {@code demo}. */
@Component
public final class DemoFeedFactory implements FeedHandlerFactory {
    @Override
    public String type() {
        return "demo";
    }

    @Override
    public List<Option> options() {
        return List.of(Option.of("rate", OptionType.NUMBER, "500", "Rows a second, on average"));
    }

    @Override
    public void validate(Options options) {
        rate(options);
    }

    @Override
    public FeedHandler create(Options options) {
        return new DemoFeed(rate(options));
    }

    private static long rate(Options options) {
        return options.number("rate", 1, 20_000);
    }
}
