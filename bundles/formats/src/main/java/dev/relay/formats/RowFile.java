package dev.relay.formats;

import dev.relay.formats.json.JsonRows;
import dev.relay.formats.table.Column;
import dev.relay.formats.table.ColumnType;
import dev.relay.formats.table.TableFile;
import dev.relay.formats.table.TableOptions;
import dev.relay.formats.table.TableRows;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rows of a file, by column name: JSON or JSON Lines if it is named so, else delimited text. For one thread. */
public final class RowFile implements Closeable {
    private interface Reader {
        @Nullable
        Map<String, @Nullable Object> next() throws IOException;
    }

    private final List<String> columns;
    private final List<String> notes;
    private final Reader reader;
    private final Closeable source;

    private RowFile(List<String> columns, List<String> notes, Reader reader, Closeable source) {
        this.columns = columns;
        this.notes = notes;
        this.reader = reader;
        this.source = source;
    }

    public static RowFile open(Path file, TableOptions options) throws IOException {
        if (file.toString().matches("(?is).*\\.(json|jsonl|ndjson)")) {
            JsonRows rows = new JsonRows(Files.newInputStream(file), "");
            return new RowFile(List.of(), List.of(), rows::next, rows);
        }
        TableFile table = TableFile.inspect(file, options);
        List<String> names = table.columns().stream().map(Column::name).toList();
        TableRows rows = table.open();
        return new RowFile(
                names,
                table.notes(),
                () -> {
                    if (!rows.next()) {
                        return null;
                    }
                    Map<String, @Nullable Object> row = new LinkedHashMap<>();
                    for (int column = 0; column < names.size(); column++) {
                        if (!table.columns().get(column).type().equals(ColumnType.SKIP)) {
                            row.put(names.get(column), rows.value(column));
                        }
                    }
                    return row;
                },
                rows);
    }

    /** Returns the header's names; none for JSON. */
    public List<String> columns() {
        return columns;
    }

    /** Returns what a user may not expect of the reading. */
    public List<String> notes() {
        return notes;
    }

    /** Returns the next row, or null at the end. The exception for a bad one gives its line. */
    public @Nullable Map<String, @Nullable Object> next() throws IOException {
        return reader.next();
    }

    /** Returns the rows that are left. A bad one is an {@link UncheckedIOException}. */
    public Iterator<Map<String, @Nullable Object>> iterator() {
        return Stream.generate(this::nextUnchecked).takeWhile(Objects::nonNull).iterator();
    }

    @Override
    public void close() throws IOException {
        source.close();
    }

    private @Nullable Map<String, @Nullable Object> nextUnchecked() {
        try {
            return next();
        } catch (IOException e) {
            throw new UncheckedIOException(e.getMessage(), e);
        }
    }
}
