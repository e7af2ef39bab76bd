package dev.relay.formats.table;

import static java.util.Objects.requireNonNullElse;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The layout of delimited text that is still being written, found from its start, for reading it a record at a time. */
public final class TableStream {
    private final Dialect dialect;
    private final TableOptions options;
    private final List<Column> columns;
    private final int unitBytes;
    private final int firstRecord;

    private TableStream(TableFile start, byte[] head, TableOptions options) {
        this.dialect = start.dialect();
        this.options = options;
        this.unitBytes = unitBytesOf(dialect.encoding());
        // Rows that are yet to come may not fit a type that was only inferred.
        this.columns = start.columns().stream()
                .map(column -> options.classes().isEmpty()
                        ? new Column(
                                column.name(),
                                column.type()
                                        .orWider(
                                                start.isBlank(column),
                                                requireNonNullElse(options.decimal(), '.'),
                                                start.decimal() == 0 && dialect.delimiter() != ','))
                        : column)
                .toList();
        int at = 0;
        for (long line = 0; line < Math.max(start.headerLine(), options.skip()) && at >= 0; line++) {
            at = end(head, at, head.length, line + 1 == start.headerLine());
        }
        this.firstRecord = at;
    }

    /**
     * Returns null if the bytes do not reach to the end of a first row.
     *
     * @param whole whether no more will come
     */
    public static @Nullable TableStream inspect(byte[] head, boolean whole, TableOptions options) throws IOException {
        int length = whole
                ? head.length
                : wholeLines(
                        head,
                        Dialect.detect(() -> new ByteArrayInputStream(head), options)
                                .encoding());
        if (IntStream.range(0, length).allMatch(i -> (head[i] & 0xFF) <= ' ')) {
            return null;
        }
        TableFile start = new TableFile(() -> new ByteArrayInputStream(head, 0, length), options);
        try (TableRows rows = start.open()) {
            if (!rows.next()) {
                return null;
            }
        } catch (TableException bad) {
            // It is a row all the same, and is reported when it is read.
        }
        return new TableStream(start, head, options);
    }

    public List<Column> columns() {
        return columns;
    }

    public int firstRecord() {
        return firstRecord;
    }

    public TableRows rows(byte[] bytes, int from) {
        return new TableRows(
                new DelimitedRecords(
                        () -> new ByteArrayInputStream(bytes, from, bytes.length - from), dialect, 0, bytes.length),
                0,
                columns,
                options.nullText());
    }

    /**
     * Returns the place past the next line end, or -1.
     *
     * @param quotes whether one inside a quoted cell is text
     */
    public int end(byte[] bytes, int from, int to, boolean quotes) {
        boolean quoted = false;
        boolean mayOpen = quotes;
        boolean justClosed = false;
        int firstLineEnd = -1;
        for (int at = from; at + unitBytes <= to; at += unitBytes) {
            int unit = unitAt(bytes, at, dialect.encoding(), unitBytes);
            if (justClosed
                    && firstLineEnd >= 0
                    && unit > ' '
                    && unit != dialect.quote()
                    && unit != dialect.delimiter()) {
                // That quote opened a cell of a later row, so the first was a stray one.
                return firstLineEnd;
            }
            justClosed = quoted && unit == dialect.quote();
            if (unit == dialect.quote() && (quoted || mayOpen)) {
                quoted = !quoted;
                mayOpen = true;
            } else if (unit == '\n' && !quoted) {
                return at + unitBytes;
            } else {
                firstLineEnd = firstLineEnd < 0 && unit == '\n' ? at + unitBytes : firstLineEnd;
                mayOpen = quotes && (unit == dialect.delimiter() || (mayOpen && (unit == ' ' || unit == 0xFEFF)));
            }
        }
        return -1;
    }

    private static int wholeLines(byte[] bytes, Charset encoding) {
        int unitBytes = unitBytesOf(encoding);
        int length = bytes.length - bytes.length % unitBytes;
        while (length > 0 && unitAt(bytes, length - unitBytes, encoding, unitBytes) != '\n') {
            length -= unitBytes;
        }
        return length;
    }

    private static int unitBytesOf(Charset encoding) {
        return encoding.name().startsWith("UTF-16") ? 2 : 1;
    }

    private static int unitAt(byte[] bytes, int at, Charset encoding, int unitBytes) {
        int first = bytes[at] & 0xFF;
        return unitBytes == 1
                ? first
                : encoding.equals(StandardCharsets.UTF_16LE)
                        ? first | (bytes[at + 1] & 0xFF) << 8
                        : first << 8 | (bytes[at + 1] & 0xFF);
    }
}
