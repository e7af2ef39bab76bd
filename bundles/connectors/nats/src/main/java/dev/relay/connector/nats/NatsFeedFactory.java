package dev.relay.connector.nats;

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

/** Declares the NATS feed. */
@Component(service = FeedHandlerFactory.class)
public final class NatsFeedFactory implements BrokerFeedFactory {
    @Override
    public String type() {
        return "nats";
    }

    @Override
    public List<Option> options() {
        return Stream.concat(
                        Stream.of(
                                Option.of("server", OptionType.TEXT, null, "The server, as nats://host:port"),
                                Option.of(
                                        "subjects",
                                        OptionType.TEXT,
                                        null,
                                        "A comma list of subjects, which may have * and >"),
                                Option.of(
                                        "start",
                                        OptionType.TEXT,
                                        "beginning",
                                        "Where there is no position yet: beginning or end"),
                                Option.of("login", OptionType.TEXT, "nats", "Who the events are from")),
                        Server.OPTIONS.stream())
                .toList();
    }

    @Override
    public Map<String, String> optionsFor(Subscription subscription) {
        return Map.of(
                "server",
                subscription.address(),
                "subjects",
                String.join(",", subscription.withWildcards('.', ">", "*>,")),
                "jetstream",
                Boolean.toString(subscription.durable()));
    }

    @Override
    public void validate(Options options) {
        create(options);
    }

    @Override
    public FeedHandler create(Options options) {
        String address = options.text("server");
        try {
            Server.check(address);
        } catch (IllegalArgumentException e) {
            throw new OptionException("server", String.valueOf(e.getMessage()));
        }
        if (!options.text("start").matches("(?i)beginning|end")) {
            throw new OptionException("start", "it must be beginning or end");
        }
        Server server = Server.of(address, options);
        return options.flag("jetstream")
                ? new StreamFeed(
                        server,
                        Subjects.of(options),
                        options.text("start").equalsIgnoreCase("end"),
                        options.text("login"))
                : new LiveFeed(server, Subjects.of(options), options.text("login"));
    }
}
