package dev.relay.api.datasource;

import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * Carries out one operation, on a thread of its own, and releases what it took before it returns. The message of an
 * exception goes to the Center.
 */
@ConsumerType
public interface DatasourceAdapter {
    /** Gives one row for each table, with its name in the column {@code name}. */
    void tables(RowSink out) throws Exception;

    void preview(String table, RowSink out) throws Exception;

    void query(String query, List<@Nullable Object> parameters, RowSink out) throws Exception;

    /** Stores all the rows, or none. The iterator blocks for them, and throws if the upload is given up. */
    default void upload(String table, Iterator<Map<String, @Nullable Object>> rows) throws Exception {
        throw new UnsupportedOperationException("this adapter takes no uploads");
    }

    /**
     * Makes the operation end soon. It comes from another thread, at any time, and may be repeated. An operation that
     * goes on for 5 seconds more is interrupted and left behind.
     */
    default void cancel() throws Exception {}
}
