package dev.relay.api.feed;

import dev.relay.api.format.Format;
import java.util.Map;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * The factory of a feed handler that a bridge can read a broker with. Its type is the scheme of the broker's addresses, it
 * declares {@link Format#option}, and it is registered as a {@link FeedHandlerFactory}.
 */
@ConsumerType
public interface BrokerFeedFactory extends FeedHandlerFactory {
    /**
     * Returns the options that make a feed of a subscription. The admin's own are laid over them.
     *
     * @throws IllegalArgumentException with the cause, if the broker cannot serve it
     */
    Map<String, String> optionsFor(Subscription subscription);

    /** Tells whether headers survive this broker's feed and link, with the options that an admin gave to either. */
    default boolean carriesHeaders(Map<String, String> options) {
        return true;
    }
}
