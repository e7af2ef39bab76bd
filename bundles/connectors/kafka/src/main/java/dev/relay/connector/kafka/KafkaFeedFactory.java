package dev.relay.connector.kafka;

import dev.relay.api.feed.FeedHandler;
import dev.relay.api.feed.FeedHandlerFactory;
import dev.relay.api.plugin.Option;
import dev.relay.api.plugin.Options;
import java.util.List;
import org.osgi.service.component.annotations.Component;

/** Declares the Kafka feed. */
@Component
public final class KafkaFeedFactory implements FeedHandlerFactory {
    @Override
    public String type() {
        return "kafka";
    }

    @Override
    public List<Option> options() {
        return FeedSettings.OPTIONS;
    }

    @Override
    public void validate(Options options) {
        FeedSettings.of(options);
    }

    @Override
    public FeedHandler create(Options options) {
        FeedSettings settings = FeedSettings.of(options);
        String group = settings.group();
        return group == null ? new LoneFeed(settings) : new GroupFeed(settings, group);
    }
}
