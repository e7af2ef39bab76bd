package dev.relay.api.command;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What Centers are told of a command.
 *
 * @param id of 1 to 255 characters
 * @param attributes passed on unevaluated, under the keys of a {@code C} line: {@code N} is the label, {@code H} the help
 */
public record CommandDefinition(String id, Map<String, @Nullable Object> attributes) {
    public CommandDefinition {
        if (id.isEmpty() || id.length() > 255) {
            throw new IllegalArgumentException("a command's id must have 1 to 255 characters");
        }
        attributes = Collections.unmodifiableMap(new LinkedHashMap<>(attributes));
    }

    public static CommandDefinition of(String id, String label) {
        return new CommandDefinition(id, Map.of("N", label));
    }

    /** Returns the label, or the id if there is none. */
    public String label() {
        Object label = attributes.get("N");
        return label == null ? id : label.toString();
    }
}
