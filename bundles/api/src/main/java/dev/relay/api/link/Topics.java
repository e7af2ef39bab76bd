package dev.relay.api.link;

import dev.relay.api.format.Message;
import dev.relay.api.plugin.Option;
import dev.relay.api.plugin.OptionType;

/** Names the topic that a link sends a message to. */
public final class Topics {
    private static final String TYPE = "{type}";

    public static final Option OPTION =
            Option.of("topic", OptionType.TEXT, TYPE, "The topic, in which {type} is an event's object type");

    private Topics() {}

    /** Takes the value of {@link #OPTION}, or of an option like it. */
    public static String of(String pattern, Message message) {
        return pattern.replace(TYPE, message.topic());
    }
}
