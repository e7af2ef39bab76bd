package dev.relay.transform.expression;

import org.jspecify.annotations.Nullable;

/** The reference tables that {@code lookup} reads. */
public interface Lookups {
    /** One table. Thread-safe, and it does no I/O. */
    interface Table {
        /** Returns null if there is no such row, or throws {@link Failure} if there can be no such column. */
        @Nullable
        Object get(String key, String column);
    }

    /**
     * Returns a table, or throws {@link Failure}.
     *
     * @param column the one that will be read, if that is known
     */
    Table find(String name, @Nullable String column);
}
