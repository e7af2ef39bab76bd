package dev.relay.connector.sql;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What an event does to a row.
 *
 * @param id null for an insert
 */
record Change(long sequence, String table, @Nullable String id, boolean deletes, Map<String, @Nullable Object> values) {
    /** Returns changes with the same outcome, in which no row is written twice: first the deletes, then the rest. */
    static List<Change> netOf(List<Change> changes) {
        Map<List<Object>, Change> deletes = new LinkedHashMap<>();
        Map<List<Object>, Change> writes = new LinkedHashMap<>();
        for (Change change : changes) {
            List<Object> row = List.of(change.table, change.id == null ? change.sequence : change.id);
            if (change.deletes) {
                writes.remove(row);
                deletes.put(row, change);
            } else {
                writes.merge(row, change, Change::followedBy);
            }
        }
        return Stream.concat(deletes.values().stream(), writes.values().stream())
                .toList();
    }

    private Change followedBy(Change later) {
        Map<String, @Nullable Object> merged = new LinkedHashMap<>(values);
        merged.putAll(later.values);
        return new Change(later.sequence, table, id, false, merged);
    }
}
