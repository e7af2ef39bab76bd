package dev.relay.transform.lookup;

import static java.util.Objects.requireNonNullElse;

import dev.relay.formats.table.Column;
import dev.relay.formats.table.TableFile;
import dev.relay.formats.table.TableOptions;
import dev.relay.formats.table.TableRows;
import dev.relay.host.config.Causes;
import dev.relay.host.config.ConfigException;
import dev.relay.host.config.Suggestions;
import dev.relay.host.config.WatchedFiles;
import dev.relay.host.rules.RuleReport;
import dev.relay.transform.expression.Conversions;
import dev.relay.transform.expression.Failure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A table that is read whole from a file, and again when that changes. A bad file leaves the rows as they were. */
final class FileTable implements ReferenceTable {
    private static final Logger LOG = LoggerFactory.getLogger(FileTable.class);
    private static final int ROW_BYTES = 64;

    private record Content(
            List<String> columns,
            Map<String, Integer> places,
            Map<String, List<@Nullable Object>> rows,
            int count,
            long bytes,
            List<String> notes) {
        int placeOf(String column) {
            int exact = columns.indexOf(column);
            return exact >= 0 ? exact : places.getOrDefault(column, -1);
        }
    }

    private final Declaration declaration;
    private final Path file;
    private final WatchedFiles watched;
    private volatile Content content;
    private volatile @Nullable String error;

    /** Reads the file, or throws {@link ConfigException}. */
    FileTable(Declaration declaration, Path file) {
        this.declaration = declaration;
        this.file = file;
        this.watched = new WatchedFiles(() -> List.of(file), System::nanoTime);
        this.content = read();
    }

    @Override
    public @Nullable Object get(String key, String column) {
        Content now = content;
        int place = placeOf(column, now);
        List<@Nullable Object> row = now.rows().get(key);
        return row == null ? null : row.get(place);
    }

    /** Tells whether it holds what its file does. */
    boolean isCurrent() {
        return error == null && watched.unchanged();
    }

    @Override
    public void check(String column) {
        placeOf(column, content);
    }

    @Override
    public void maintain(Set<String> neededColumns) {
        if (!watched.poll()) {
            error = watched.emptied().isEmpty()
                    ? error
                    : file.getFileName() + " is empty; the table keeps its last good rows";
            return;
        }
        try {
            Content read = read();
            neededColumns.forEach(column -> placeOf(column, read));
            if (watched.unchanged()) {
                content = read;
                error = null;
                LOG.info("The table {} is read again, with {} rows", declaration.name(), read.count());
            }
        } catch (ConfigException | Failure e) {
            error = e.getMessage() + "; the table keeps its last good rows";
            LOG.error("{}", error);
        }
    }

    @Override
    public RuleReport.Table report() {
        Content now = content;
        return new RuleReport.Table(declaration.name(), "file " + file, now.count(), now.bytes(), now.columns());
    }

    @Override
    public @Nullable String error() {
        return error;
    }

    @Override
    public List<String> warnings() {
        return content.notes().stream()
                .map(note -> file.getFileName() + ": " + note)
                .toList();
    }

    private int placeOf(String column, Content in) {
        int place = in.placeOf(column);
        if (place < 0) {
            throw new Failure(file.getFileName() + " has no column \"" + column + "\""
                    + Suggestions.nearest(column, in.columns()));
        }
        return place;
    }

    private Content read() {
        try {
            if (Files.size(file) > 4 * Math.min(declaration.maxBytes(), Long.MAX_VALUE / 4)) {
                throw tooLarge();
            }
            TableFile table = TableFile.inspect(file, TableOptions.of(declaration.options()));
            List<String> columns = table.columns().stream().map(Column::name).toList();
            String keyName = requireNonNullElse(declaration.key(), columns.get(0));
            int key = table.indexOf(keyName);
            if (key < 0) {
                throw new IOException(
                        "there is no column \"" + keyName + "\" to be the key" + Suggestions.nearest(keyName, columns));
            }
            try (TableRows rows = table.open()) {
                return read(rows, columns, key, new ArrayList<>(table.notes()));
            }
        } catch (IOException e) {
            throw new ConfigException(file + ": " + Causes.describe(e));
        }
    }

    private Content read(TableRows rows, List<String> columns, int key, List<String> notes) throws IOException {
        Map<String, List<@Nullable Object>> byKey = new HashMap<>();
        long bytes = 0;
        int count = 0;
        int firstOwnNote = notes.size();
        while (rows.next()) {
            List<@Nullable Object> row = new ArrayList<>(columns.size());
            for (int column = 0; column < columns.size(); column++) {
                row.add(rows.value(column));
                bytes += ReferenceTable.weight(row.get(column));
            }
            bytes += 2 * ROW_BYTES;
            if (bytes > declaration.maxBytes()) {
                throw tooLarge();
            }
            Object value = row.get(key);
            List<@Nullable Object> earlier = value == null ? null : byKey.put(Conversions.keyOf(value), row);
            if (value != null) {
                // An event may have the key as the file spells it, or as the number or time that it is.
                byKey.put(rows.cells().get(key), row);
                count += earlier == null ? 1 : 0;
            }
            if (notes.size() == firstOwnNote && (value == null || (earlier != null && !earlier.equals(row)))) {
                notes.add("line " + rows.line()
                        + (value == null
                                ? " has no key; such rows are left out"
                                : " repeats an earlier key; the last row with a key counts"));
            }
        }
        if (count == 0) {
            notes.add("it has no rows");
        }
        Map<String, Integer> places = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        columns.forEach(column -> places.putIfAbsent(column, columns.indexOf(column)));
        return new Content(columns, places, byKey, count, bytes, notes);
    }

    private IOException tooLarge() {
        return new IOException("the table is larger than its max.size of " + declaration.maxBytes() + " bytes");
    }
}
