package dev.relay.connector.rabbitmq;

import dev.relay.api.feed.BrokerFeedFactory;
import dev.relay.api.feed.FeedHandler;
import dev.relay.api.feed.FeedHandlerFactory;
import dev.relay.api.feed.Subscription;
import dev.relay.api.plugin.Option;
import dev.relay.api.plugin.OptionException;
import dev.relay.api.plugin.OptionType;
import dev.relay.api.plugin.Options;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.osgi.service.component.annotations.Component;

/** Declares the RabbitMQ feed. */
@Component(service = FeedHandlerFactory.class)
public final class RabbitFeedFactory implements BrokerFeedFactory {
    @Override
    public String type() {
        return "amqp";
    }

    @Override
    public List<Option> options() {
        return Stream.concat(
                        Stream.of(
                                Option.of("server", OptionType.TEXT, null, "The broker, as amqp://host:port/vhost"),
                                Option.of(
                                        "queue",
                                        OptionType.TEXT,
                                        null,
                                        "The queue to read; without one, what comes while the feed is away is missed"),
                                Option.of(
                                        "topics",
                                        OptionType.TEXT,
                                        null,
                                        "A comma list of keys to bind the queue with, which may have * and #"),
                                Option.of(
                                        "prefetch",
                                        OptionType.NUMBER,
                                        "500",
                                        "How many messages the broker may send ahead"),
                                Option.of("login", OptionType.TEXT, "amqp", "Who the events are from")),
                        Broker.OPTIONS.stream())
                .toList();
    }

    @Override
    public Map<String, String> optionsFor(Subscription subscription) {
        return Map.of(
                "server",
                subscription.address(),
                "topics",
                String.join(",", subscription.withWildcards('.', "#", "*#,")),
                "queue",
                subscription.durable() ? subscription.name() : "");
    }

    @Override
    public void validate(Options options) {
        create(options);
    }

    @Override
    public FeedHandler create(Options options) {
        String server = options.text("server");
        try {
            Broker.parse(server);
        } catch (IllegalArgumentException e) {
            throw new OptionException("server", String.valueOf(e.getMessage()));
        }
        if (!options.isSet("queue") && !options.isSet("topics")) {
            throw new OptionException("queue", "give a queue, topics, or both");
        }
        return new RabbitFeed(Broker.of(server, options), options);
    }
}
