package dev.relay.datasource.file;

import dev.relay.formats.RowFile;
import dev.relay.formats.table.TableException;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A file, and the value that each of some columns must have: {@code trades.csv where side = ? and qty = ?}. */
record FileQuery(String file, Map<String, @Nullable Object> wanted) {
    private static final int MAX_CHARS = 4096;
    private static final Pattern CONDITION = Pattern.compile("\"?([^=\"]*[^=\"\\s])\"?\\s*=\\s*\\?");

    static FileQuery parse(String query, List<@Nullable Object> parameters) {
        if (query.length() > MAX_CHARS) {
            throw new IllegalArgumentException("a query of a file may have " + MAX_CHARS + " characters");
        }
        String[] parts = query.strip().split("(?i)\\s+where\\s+", 2);
        String[] conditions = parts.length == 1 ? new String[0] : parts[1].split("(?i)(?<=\\?)\\s+and\\s+");
        List<Matcher> parsed = Stream.of(conditions).map(CONDITION::matcher).toList();
        if (!parsed.stream().allMatch(Matcher::matches) || parsed.size() != parameters.size()) {
            throw new IllegalArgumentException(
                    "write FILE, or FILE where COLUMN = ? and ..., with one parameter for each ?");
        }
        Map<String, @Nullable Object> wanted = new LinkedHashMap<>();
        for (int i = 0; i < parsed.size(); i++) {
            wanted.put(parsed.get(i).group(1), parameters.get(i));
        }
        return new FileQuery(parts[0], wanted);
    }

    /** Tells whether the conditions' columns are all among these, in any letter case. */
    boolean isAmong(List<String> names) {
        return wanted.keySet().stream().allMatch(column -> RowFile.placeOf(column, names) >= 0);
    }

    /** A value matches as what it is, or as it is written. */
    boolean takes(RowFile row) throws TableException {
        for (Map.Entry<String, @Nullable Object> condition : wanted.entrySet()) {
            int place = RowFile.placeOf(condition.getKey(), row.names());
            String text = textOf(condition.getValue());
            if (place < 0
                    ? text != null
                    : !Objects.equals(text, textOf(row.value(place))) && !Objects.equals(text, row.text(place))) {
                return false;
            }
        }
        return true;
    }

    /** Equal numbers have the same text, whatever their types. */
    private static @Nullable String textOf(@Nullable Object value) {
        if (value instanceof Number number && Double.isFinite(number.doubleValue())) {
            return new BigDecimal(number.toString()).stripTrailingZeros().toPlainString();
        }
        return value == null ? null : value.toString();
    }
}
