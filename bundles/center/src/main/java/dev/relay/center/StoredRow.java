package dev.relay.center;

import org.jspecify.annotations.Nullable;

/** One row. Its values are by column: null where the row has never had the field, {@link #NULL} where that is null. */
final class StoredRow {
    static final Object NULL = new Object();
    /** The row, its entry in its table, and one among the rows that expire. */
    static final int BYTES = 160;

    final Table table;
    final long serial;
    final @Nullable String id;

    @Nullable
    Object[] values = new Object[0];

    String source = "";
    long expiry;
    long bytes;

    StoredRow(Table table, long serial, @Nullable String id) {
        this.table = table;
        this.serial = serial;
        this.id = id;
    }

    /** Returns what its table knows it by. */
    Object key() {
        return id == null ? this : id;
    }
}
