package dev.relay.itests;

import dev.relay.api.feed.FeedHandler;
import dev.relay.api.feed.FeedHandlerFactory;
import dev.relay.api.format.Format;
import dev.relay.api.plugin.Option;
import dev.relay.api.plugin.OptionType;
import dev.relay.api.plugin.Options;
import java.util.List;
import java.util.function.Function;

/** A feed handler factory whose handlers a test supplies. */
record Scripted(String type, Function<Options, FeedHandler> handlers) implements FeedHandlerFactory {
    @Override
    public List<Option> options() {
        return List.of(
                Option.of("note", OptionType.TEXT, "", "Anything"),
                Option.secret("password", "A secret"),
                Format.option("json"));
    }

    @Override
    public FeedHandler create(Options options) {
        return handlers.apply(options);
    }
}
