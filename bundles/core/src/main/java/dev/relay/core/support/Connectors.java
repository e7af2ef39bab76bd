package dev.relay.core.support;

import dev.relay.api.feed.FeedHandlerFactory;
import dev.relay.api.format.Format;
import dev.relay.api.link.CenterLinkFactory;
import dev.relay.api.plugin.Plugin;
import dev.relay.host.config.Suggestions;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The plugins that feeds and Centers are made from.
 *
 * @param featureOf gives the feature of ours that provides a type; null if none does
 */
public record Connectors(
        Plugins<FeedHandlerFactory> handlers,
        Plugins<CenterLinkFactory> links,
        Plugins<Format> formats,
        Function<String, @Nullable String> featureOf) {
    public Connectors(Function<String, @Nullable String> featureOf) {
        this(
                new Plugins<>("feed handler", Plugin::type),
                new Plugins<>("link", Plugin::type),
                new Plugins<>("format", Plugin::type),
                featureOf);
    }

    /** Returns what to do about a type that is not among these, as the end of a sentence. */
    public String remedy(String type, Plugins<?> among) {
        String feature = featureOf.apply(type);
        return feature != null
                ? "; feature:install " + feature + " provides it"
                : Suggestions.ifClose(type, among.types());
    }
}
