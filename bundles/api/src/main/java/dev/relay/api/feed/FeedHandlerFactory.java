package dev.relay.api.feed;

import dev.relay.api.plugin.Options;
import dev.relay.api.plugin.Plugin;
import org.osgi.annotation.versioning.ConsumerType;

/** The service that a feed handler's bundle registers. */
@ConsumerType
public interface FeedHandlerFactory extends Plugin {
    /** Makes a handler. Every start and restart of a feed gets a new one. */
    FeedHandler create(Options options);
}
