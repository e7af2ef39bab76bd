package dev.relay.core.config;

import dev.relay.api.feed.FeedHandlerFactory;
import dev.relay.api.plugin.Options;
import dev.relay.core.support.Plugins;

/**
 * One feed.
 *
 * @param waitForCenter whether it starts only once a Center has connected
 */
public record FeedConfig(String id, String plugin, boolean waitForCenter, Section options) {
    /** Returns the options as the plugin declares and accepts them, or throws {@link ConfigException}. */
    public Options resolve(Plugins.Installed<FeedHandlerFactory> installed) {
        return options.resolve(installed);
    }
}
