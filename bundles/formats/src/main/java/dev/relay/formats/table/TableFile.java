package dev.relay.formats.table;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** A file whose layout is known. Finding that reads the whole file, in memory that does not grow with it. */
public final class TableFile {
    private final Dialect.Bytes bytes;
    private final TableOptions options;
    private final Dialect dialect;
    private final Header header;
    private final List<String> notes = new ArrayList<>();
    private final Set<String> blank = new HashSet<>();
    private final List<Column> columns;
    private char decimal;

    TableFile(Dialect.Bytes bytes, TableOptions options) throws IOException {
        this.bytes = bytes;
        this.options = options;
        this.dialect = Dialect.detect(bytes, options);
        try (Records records = records()) {
            this.header = Header.find(Header.sample(records), options);
        }
        if (header.titled()) {
            notes.add("the header is taken to be line " + header.line()
                    + ", and the text above it is skipped; skip=0 says otherwise");
        }
        this.columns = findColumns();
    }

    public static TableFile inspect(Path file, TableOptions options) throws IOException {
        return new TableFile(() -> Files.newInputStream(file), options);
    }

    public Dialect dialect() {
        return dialect;
    }

    public List<Column> columns() {
        return columns;
    }

    /** Returns what a user may not expect: text that was skipped, and columns that stay text, each with its remedy. */
    public List<String> notes() {
        return List.copyOf(notes);
    }

    /** Returns the place of the column with this name, in any letter case if none has it exactly; -1 if there is none. */
    public int indexOf(String name) {
        int exact = header.names().indexOf(name);
        return exact >= 0
                ? exact
                : IntStream.range(0, columns.size())
                        .filter(i -> columns.get(i).name().equalsIgnoreCase(name))
                        .findFirst()
                        .orElse(-1);
    }

    public TableRows open() {
        return new TableRows(records(), header.line(), columns, options.nullText());
    }

    /** Returns the decimal mark; 0 if nothing tells which it is. */
    char decimal() {
        return decimal;
    }

    long headerLine() {
        return header.line();
    }

    /** Tells whether a column has no value at all. */
    boolean isBlank(Column column) {
        return blank.contains(column.name());
    }

    private Records records() {
        return new DelimitedRecords(bytes, dialect, Math.max(0, options.skip()), Integer.MAX_VALUE);
    }

    private List<Column> findColumns() throws IOException {
        List<String> names = header.names();
        List<String> classes = options.classes();
        if (!classes.isEmpty() && classes.size() != names.size()) {
            throw new TableException(classes.size() + " classes are given for the " + names.size() + " columns "
                    + TableRows.brief(String.join(", ", names)));
        }
        List<ColumnSurvey> surveys = survey(classes.isEmpty() ? Long.MAX_VALUE : 10_000);
        decimal = options.decimal() != null ? options.decimal() : decimalMark(surveys);
        List<Column> found = new ArrayList<>();
        for (int i = 0; i < names.size(); i++) {
            String name = names.get(i);
            if (surveys.get(i).isEmpty()) {
                blank.add(name);
            }
            found.add(new Column(
                    name,
                    classes.isEmpty()
                            ? surveys.get(i)
                                    .settle(
                                            decimal,
                                            dialect.delimiter(),
                                            why -> notes.add("column " + name + " stays text, since " + why))
                            : ColumnType.named(classes.get(i), decimal == 0 ? '.' : decimal)));
        }
        return List.copyOf(found);
    }

    private List<ColumnSurvey> survey(long maxRows) throws IOException {
        List<ColumnSurvey> surveys =
                header.names().stream().map(name -> new ColumnSurvey()).toList();
        List<Column> asText = header.names().stream()
                .map(name -> new Column(name, ColumnType.SKIP))
                .toList();
        long totalsLine = 0;
        try (TableRows rows = new TableRows(records(), header.line(), asText, options.nullText())) {
            for (long count = 0; count < maxRows && nextGood(rows); count++) {
                for (int i = 0; i < surveys.size(); i++) {
                    String text = rows.text(i);
                    if (text != null) {
                        surveys.get(i).take(text, rows.line());
                    }
                }
                totalsLine = "total".equalsIgnoreCase(rows.text(0)) ? rows.line() : 0;
            }
        }
        if (totalsLine > 0) {
            notes.add("line " + totalsLine + " looks like a row of totals, and is read like any other");
        }
        return surveys;
    }

    private static boolean nextGood(TableRows rows) throws IOException {
        while (true) {
            try {
                return rows.next();
            } catch (TableException bad) {
                // It is reported when the rows are read.
            }
        }
    }

    /** Returns the mark that the columns which allow only one agree on; else 0. */
    private static char decimalMark(List<ColumnSurvey> surveys) {
        List<Character> marks = surveys.stream()
                .map(ColumnSurvey::decimalMark)
                .filter(mark -> mark != 0)
                .distinct()
                .toList();
        return marks.size() == 1 ? marks.get(0) : 0;
    }
}
