package dev.relay.api.event;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One change to one row, as plain immutable objects.
 *
 * @param type the table
 * @param id the row; an upsert without one is an insert
 * @param expiry when the row goes, in epoch milliseconds; 0 is never, and null leaves the row's expiry as it is
 * @param fields in order, with the classes that {@link FieldType} lists; a null value sets the field to null, whereas
 *     a field that is not in the map keeps its value
 */
public record Event(
        EventKind kind,
        String type,
        @Nullable String id,
        @Nullable Long expiry,
        Map<String, @Nullable Object> fields) {

    public Event {
        fields = Collections.unmodifiableMap(new LinkedHashMap<>(fields));
    }

    public static Event upsert(String type, @Nullable String id) {
        return new Event(EventKind.UPSERT, type, id, null, Map.of());
    }

    public static Event delete(String type, String id) {
        return new Event(EventKind.DELETE, type, id, null, Map.of());
    }

    /** Returns this event with the field added or replaced. */
    public Event with(String name, @Nullable Object value) {
        Map<String, @Nullable Object> more = new LinkedHashMap<>(fields);
        more.put(name, value);
        return new Event(kind, type, id, expiry, more);
    }

    public Event expiringAt(long epochMillis) {
        return new Event(kind, type, id, epochMillis, fields);
    }
}
