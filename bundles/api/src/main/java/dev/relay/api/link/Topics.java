package dev.relay.api.link;

import dev.relay.api.format.Message;
import dev.relay.api.plugin.Option;
import dev.relay.api.plugin.OptionType;
import dev.relay.api.plugin.Options;

/** Names the topic that a link sends a message to, from the option {@link #OPTION}. Immutable. */
public final class Topics {
    private static final String TYPE = "{type}";

    public static final Option OPTION =
            Option.of("topic", OptionType.TEXT, TYPE, "The topic, in which {type} is an event's object type");

    private final String pattern;

    public Topics(Options options) {
        this.pattern = options.text(OPTION.name());
    }

    public String of(Message message) {
        return pattern.replace(TYPE, message.topic());
    }
}
