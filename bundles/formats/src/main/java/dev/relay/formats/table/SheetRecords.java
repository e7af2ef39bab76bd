package dev.relay.formats.table;

import static java.util.Objects.requireNonNullElse;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Duration;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import org.apache.commons.compress.archivers.zip.ZipArchiveInputStream;
import org.dhatim.fastexcel.reader.Cell;
import org.dhatim.fastexcel.reader.ReadableWorkbook;
import org.dhatim.fastexcel.reader.ReadingOptions;
import org.dhatim.fastexcel.reader.Row;
import org.dhatim.fastexcel.reader.Sheet;
import org.dhatim.fastexcel.reader.SheetVisibility;
import org.jspecify.annotations.Nullable;

/** The rows of a worksheet, with each value as the text that reads back as that value. */
final class SheetRecords implements Records {
    private static final int MAX_FILE_BYTES = 64 << 20;
    private static final int MAX_HELD_BYTES = 64 << 20;
    private static final int MAX_CELLS = 4096;

    /** A spreadsheet shows so many digits, and those beyond are the noise of binary arithmetic. */
    private static final MathContext SHOWN = new MathContext(15);

    private static final Pattern LITERALS = Pattern.compile("\"[^\"]*\"|\\\\.|[_*].|\\[(?![hms]+])[^]]*]|(?i)general");

    private final Dialect.Bytes file;
    private final TableOptions options;
    private final ReadableWorkbook workbook;
    private final List<String> sheets;
    private final Sheet sheet;
    private final Iterator<Row> rows;
    private final Map<String, Shown> formats = new HashMap<>();
    private long line;
    private int width;

    private enum Shown {
        NUMBER,
        PADDED,
        DATE,
        TIME
    }

    SheetRecords(Dialect.Bytes file, TableOptions options) throws IOException {
        this.file = file;
        this.options = options;
        this.width = options.columns().size();
        try (InputStream in = file.open()) {
            byte[] bytes = in.readNBytes(MAX_FILE_BYTES + 1);
            if (bytes.length > MAX_FILE_BYTES) {
                throw new IOException("a workbook may have " + MAX_FILE_BYTES + " bytes; save it as CSV");
            }
            workbook = new ReadableWorkbook(new ByteArrayInputStream(bytes), new ReadingOptions(true, true));
            sheets = workbook.getSheets().map(Sheet::getName).toList();
            sheet = choose(workbook.getSheets().toList(), options.sheet());
            rows = sheet.openStream().iterator();
        } catch (CancellationException e) {
            throw e;
        } catch (RuntimeException | ZipException e) {
            throw unreadable(e);
        }
    }

    /** Tells whether a file is a workbook, and refuses one that cannot be read or would not fit the heap. */
    static boolean isOne(Dialect.Bytes file) throws IOException {
        try (InputStream in = file.open()) {
            String magic = HexFormat.of().formatHex(in.readNBytes(4));
            if (magic.equals("d0cf11e0")) {
                throw new IOException("it is an xls file, or a workbook with a password; save it as xlsx without one");
            } else if (!magic.equals("504b0304")) {
                return false;
            }
        }
        long held = 0;
        try (ZipArchiveInputStream zip = new ZipArchiveInputStream(file.open(), "UTF-8", true, true)) {
            for (ZipEntry entry; held <= MAX_HELD_BYTES && (entry = zip.getNextEntry()) != null; ) {
                held += entry.getName().matches("(?i).*(sharedStrings|styles|workbook)[^/]*")
                        ? zip.skip(MAX_HELD_BYTES + 1L)
                        : 0;
            }
        } catch (IOException e) {
            throw unreadable(e);
        }
        if (held > MAX_HELD_BYTES) {
            throw new IOException("a workbook's text may unpack to " + MAX_HELD_BYTES + " bytes; save it as CSV");
        }
        return true;
    }

    String sheet() {
        return sheet.getName();
    }

    List<String> sheets() {
        return sheets;
    }

    @Override
    public @Nullable List<String> next() throws IOException {
        file.working();
        try {
            while (rows.hasNext()) {
                Row row = rows.next();
                line = row.getRowNum() > 0 ? row.getRowNum() : line + 1;
                if (line > options.skip()) {
                    return cellsOf(row);
                }
            }
            return null;
        } catch (RuntimeException e) {
            throw unreadable(e);
        }
    }

    @Override
    public long line() {
        return line;
    }

    @Override
    public void close() throws IOException {
        workbook.close();
    }

    private static Sheet choose(List<Sheet> all, @Nullable String wanted) throws IOException {
        return all.stream()
                .filter(each -> wanted == null
                        ? each.getVisibility() == SheetVisibility.VISIBLE
                        : each.getName().equalsIgnoreCase(wanted))
                .findFirst()
                .or(() -> all.stream()
                        .filter(each -> Integer.toString(each.getIndex() + 1).equals(wanted))
                        .findFirst())
                .orElseThrow(() -> new IOException("there is no sheet \"" + wanted + "\" among "
                        + all.stream().map(Sheet::getName).toList()));
    }

    /** A workbook leaves out the empty cells at the end of a row. */
    private List<String> cellsOf(Row row) throws TableException {
        List<String> cells = new ArrayList<>();
        for (Cell cell : row) {
            cells.add(cell == null ? "" : textOf(cell));
        }
        int extent = Header.extent(cells);
        if (extent > MAX_CELLS) {
            throw new TableException("line " + line + ": a row may have " + MAX_CELLS + " cells");
        }
        width = Math.max(width, extent);
        cells.addAll(Collections.nCopies(Math.max(0, width - cells.size()), ""));
        return cells.subList(0, width);
    }

    private String textOf(Cell cell) {
        Object value = cell.getValue();
        if (!(value instanceof BigDecimal number)) {
            return value == null
                    ? requireNonNullElse(cell.getRawValue(), "")
                    : value.toString().strip();
        } else if (Math.abs(number.scale()) > 400) {
            return number.toString();
        }
        String format = requireNonNullElse(cell.getDataFormatString(), "");
        int id = requireNonNullElse(cell.getDataFormatId(), 0);
        Shown shown = format.isEmpty() && ((id >= 27 && id <= 36) || (id >= 50 && id <= 58))
                ? Shown.DATE
                : formats.computeIfAbsent(format, SheetRecords::shownBy);
        String plain = (number.scale() > 0 ? number.round(SHOWN) : number)
                .stripTrailingZeros()
                .toPlainString();
        if (shown == Shown.DATE && number.signum() >= 0) {
            return DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(cell.asDate());
        } else if (shown == Shown.TIME && number.signum() >= 0) {
            Duration time = Duration.ofMillis(Math.round(number.doubleValue() * 86_400_000));
            return String.format(
                            Locale.ROOT, "%02d:%02d:%02d", time.toHours(), time.toMinutesPart(), time.toSecondsPart())
                    + (time.toMillisPart() == 0 ? "" : String.format(Locale.ROOT, ".%03d", time.toMillisPart()));
        } else if (shown == Shown.PADDED && plain.matches("\\d+")) {
            return "0".repeat(Math.max(0, format.length() - plain.length())) + plain;
        }
        // A last zero keeps 1.234 from looking like a thousand and more.
        return options.decimal() == null
                ? (plain.matches("-?[1-9]\\d{0,2}\\.\\d{3}") ? plain + "0" : plain)
                : plain.replace('.', options.decimal());
    }

    private static Shown shownBy(String format) {
        String codes = LITERALS.matcher(format).replaceAll("").toLowerCase(Locale.ROOT);
        if (format.matches("00+")) {
            return Shown.PADDED;
        }
        return codes.matches(".*[yd].*")
                ? Shown.DATE
                : codes.matches(".*[hs].*") ? Shown.TIME : codes.contains("m") ? Shown.DATE : Shown.NUMBER;
    }

    private static IOException unreadable(Exception cause) {
        return new IOException("it is not a whole xlsx workbook: " + cause.getMessage(), cause);
    }
}
