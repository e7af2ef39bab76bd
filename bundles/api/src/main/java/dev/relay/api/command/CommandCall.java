package dev.relay.api.command;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One run of a command.
 *
 * @param user whom the Center says it acts for
 * @param arguments of the classes that an event's fields may have; no socket session takes one named C, I or U
 */
public record CommandCall(String command, String user, Map<String, @Nullable Object> arguments) {
    public CommandCall {
        arguments = Collections.unmodifiableMap(new LinkedHashMap<>(arguments));
    }
}
