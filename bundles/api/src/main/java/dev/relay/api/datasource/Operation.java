package dev.relay.api.datasource;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What to do with a datasource.
 *
 * @param text the query, or the table to preview or upload to
 * @param parameters the values that are bound to a query, of the classes that an event's fields may have
 * @param maxRows where a result is cut
 * @param timeout for the whole operation, the reading of its result included; up to a day
 */
public record Operation(Kind kind, String text, List<@Nullable Object> parameters, long maxRows, Duration timeout) {
    private static final long DEFAULT_MAX_ROWS = 10_000;
    private static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(60);

    /** The methods of {@link DatasourceAdapter}. */
    public enum Kind {
        TABLES,
        PREVIEW,
        QUERY,
        UPLOAD
    }

    public Operation {
        if (maxRows < 1) {
            throw new IllegalArgumentException("the limit on rows must be at least 1");
        } else if (timeout.compareTo(Duration.ofMillis(1)) < 0 || timeout.compareTo(Duration.ofDays(1)) > 0) {
            throw new IllegalArgumentException("a timeout must be from 1ms to 1d");
        }
        parameters = Collections.unmodifiableList(new ArrayList<>(parameters));
    }

    public static Operation tables() {
        return new Operation(Kind.TABLES, "", List.of(), DEFAULT_MAX_ROWS, DEFAULT_TIMEOUT);
    }

    /** Asks for the first 100 rows of a table. */
    public static Operation preview(String table) {
        return new Operation(Kind.PREVIEW, table, List.of(), 100, DEFAULT_TIMEOUT);
    }

    public static Operation query(String query, @Nullable Object... parameters) {
        return new Operation(Kind.QUERY, query, Arrays.asList(parameters), DEFAULT_MAX_ROWS, DEFAULT_TIMEOUT);
    }

    public static Operation upload(String table) {
        return new Operation(Kind.UPLOAD, table, List.of(), DEFAULT_MAX_ROWS, DEFAULT_TIMEOUT);
    }

    public Operation withMaxRows(long rows) {
        return new Operation(kind, text, parameters, rows, timeout);
    }

    public Operation withTimeout(Duration time) {
        return new Operation(kind, text, parameters, maxRows, time);
    }
}
