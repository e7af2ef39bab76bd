package dev.relay.connector.jms;

import dev.relay.api.feed.FeedHandler;
import dev.relay.api.feed.FeedHandlerFactory;
import dev.relay.api.plugin.Option;
import dev.relay.api.plugin.OptionException;
import dev.relay.api.plugin.OptionType;
import dev.relay.api.plugin.Options;
import java.util.List;
import java.util.stream.Stream;
import org.osgi.service.component.annotations.Component;

/** Declares the JMS feed. */
@Component
public final class JmsFeedFactory implements FeedHandlerFactory {
    @Override
    public String type() {
        return "jms";
    }

    @Override
    public List<Option> options() {
        return Stream.concat(
                        Stream.of(
                                Option.of(
                                        "url",
                                        OptionType.TEXT,
                                        null,
                                        "The provider's URL, with its own parameters for TLS"),
                                Option.of("queue", OptionType.TEXT, null, "The queue to read"),
                                Option.of(
                                        "topic",
                                        OptionType.TEXT,
                                        null,
                                        "The topic to read, through a durable subscription"),
                                Option.of(
                                        "subscription",
                                        OptionType.TEXT,
                                        null,
                                        "That subscription's name, which is also the client id"),
                                Option.of(
                                        "selector",
                                        OptionType.TEXT,
                                        null,
                                        "Only the messages that match this selector"),
                                Option.of("login", OptionType.TEXT, "jms", "Who the events are from")),
                        Provider.OPTIONS.stream())
                .toList();
    }

    @Override
    public void validate(Options options) {
        if (!options.isSet("url")) {
            throw new OptionException("url", "it must be set");
        } else if (options.isSet("queue") == options.isSet("topic")) {
            throw new OptionException("queue", "give either queue or topic");
        } else if (options.isSet("topic") != options.isSet("subscription")) {
            throw new OptionException("subscription", "a topic needs one, and a queue takes none");
        }
    }

    @Override
    public FeedHandler create(Options options) {
        return new JmsFeed(options);
    }
}
