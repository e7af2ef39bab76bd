package dev.relay.formats.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.relay.api.event.Event;
import dev.relay.api.event.EventKind;
import dev.relay.api.event.EventReader;
import dev.relay.api.format.Message;
import dev.relay.api.plugin.Options;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Gives an event's fields as a record has them, with those that the options name for its type, its id and a delete. */
final class RowFields {
    private final Options options;

    RowFields(Options options) {
        this.options = options;
    }

    /** Makes the event's message. A delete that no field marks is a tombstone. */
    Message messageOf(EventReader reader, Function<Map<String, @Nullable Object>, byte[]> payloadOf) {
        Event event = reader.toEvent();
        boolean deletes = event.kind() == EventKind.DELETE;
        String id = event.id();
        byte[] key = id == null ? null : id.getBytes(UTF_8);
        if (deletes && !options.isSet("delete.field")) {
            return new Message(event.type(), key, null);
        }
        Map<String, @Nullable Object> fields = new LinkedHashMap<>(event.fields());
        if (options.isSet("type.field")) {
            fields.put(options.text("type.field"), event.type());
        }
        if (options.isSet("id.field")
                && id != null
                && !id.equals(String.valueOf(fields.get(options.text("id.field"))))) {
            fields.put(options.text("id.field"), id);
        }
        if (deletes) {
            fields.put(
                    options.text("delete.field"),
                    options.text("delete.values").split(",", 2)[0].strip());
        }
        return new Message(event.type(), key, payloadOf.apply(fields));
    }
}
