package dev.relay.api.command;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The answer to a command.
 *
 * @param status 0 done, 1 close the dialog, 2 keep it open, 3 close it and update the row from the fields
 */
public record CommandResponse(int status, String message, Map<String, @Nullable Object> fields) {
    public CommandResponse {
        fields = Collections.unmodifiableMap(new LinkedHashMap<>(fields));
    }

    public static CommandResponse done(String message) {
        return new CommandResponse(0, message, Map.of());
    }
}
