package dev.relay.admin.shell;

import java.io.PrintStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.karaf.shell.support.table.ShellTable;
import org.jspecify.annotations.Nullable;

/** Rows under named columns. In JSON the names are the keys. */
final class Listing {
    private static final int MAX_CELL_CHARS = 200;
    private static final int MAX_CHARS = 32 << 20;

    private final List<String> columns;
    private long chars;
    private final List<List<@Nullable Object>> rows = new ArrayList<>();

    Listing(String... columns) {
        this.columns = List.of(columns);
    }

    void add(@Nullable Object... cells) {
        rows.add(Arrays.asList(cells));
        for (Object cell : cells) {
            chars += cell instanceof String text ? text.length() : 0;
        }
    }

    int size() {
        return rows.size();
    }

    /** Tells whether there are fewer rows than the limit, and their text is not yet a burden on the relay's heap. */
    boolean hasRoom(int limit) {
        return rows.size() < limit && chars < MAX_CHARS;
    }

    List<Map<String, @Nullable Object>> objects() {
        List<Map<String, @Nullable Object>> objects = new ArrayList<>();
        for (List<@Nullable Object> row : rows) {
            Map<String, @Nullable Object> object = new LinkedHashMap<>();
            for (int column = 0; column < columns.size(); column++) {
                object.put(columns.get(column), row.get(column));
            }
            objects.add(object);
        }
        return objects;
    }

    void print(PrintStream out) {
        ShellTable table = new ShellTable().forceAscii().emptyTableText("(none)");
        columns.forEach(name -> table.column(cell(name)));
        rows.forEach(
                row -> table.addRow().addContent(row.stream().map(Listing::cell).toArray()));
        table.print(out, true);
    }

    /** Spells out whatever would move the cursor, or change the terminal or the direction of its text. */
    static String printable(String text) {
        StringBuilder safe = new StringBuilder();
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (Character.isISOControl(c) || (c >= 0x2028 && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069)) {
                safe.append(
                        c == '\n'
                                ? "\\n"
                                : c == '\t' ? "\\t" : "\\u" + HexFormat.of().toHexDigits(c));
            } else {
                safe.append(c);
            }
        }
        return safe.toString();
    }

    static String size(long bytes) {
        int power = Math.min(4, (63 - Long.numberOfLeadingZeros(Math.max(1, bytes))) / 10);
        return power == 0
                ? bytes + " B"
                : String.format(Locale.ROOT, "%.1f %siB", bytes / Math.pow(1024, power), " KMGT".charAt(power));
    }

    private static String cell(@Nullable Object value) {
        String text = String.valueOf(value);
        if (value instanceof Collection<?> || value instanceof Map<?, ?>) {
            text = text.substring(1, text.length() - 1);
        }
        return printable(text.length() > MAX_CELL_CHARS ? text.substring(0, MAX_CELL_CHARS) + "..." : text);
    }
}
