package dev.relay.formats.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.StringReader;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;

/**
 * How a file's text is divided.
 *
 * @param padded whether spaces may stand between a delimiter and a quote
 */
public record Dialect(Charset encoding, char delimiter, char quote, boolean padded) {
    private static final Charset WINDOWS = Charset.forName("windows-1252");
    private static final String DELIMITERS = ",;\t|";
    private static final int SAMPLE_CHARS = 64 << 10;
    /** So many characters beyond ASCII are evidence enough of the encoding. */
    private static final int EVIDENCE = 1000;

    /** Opens a file's bytes, as often as it is asked. */
    public interface Bytes {
        InputStream open() throws IOException;

        /** Learns that reading goes on, although perhaps of bytes that are in memory. It may throw to end that. */
        default void working() {}

        /** Learns that the next reading is the long one, which finds the columns' types. */
        default void surveying() {}
    }

    public static Dialect detect(Bytes file, TableOptions options) throws IOException {
        Charset encoding = options.encoding() != null ? options.encoding() : encodingOf(file);
        StringBuilder sample = new StringBuilder();
        try (Reader in = reader(file, encoding)) {
            for (int c; sample.length() < SAMPLE_CHARS && (c = in.read()) >= 0; ) {
                sample.append((char) c);
            }
        }
        String text = sample.toString();
        char delimiter = options.delimiter() != null ? options.delimiter() : delimiterOf(text, options);
        return new Dialect(
                encoding,
                delimiter,
                options.quote(),
                delimiter != ' ' && text.contains(delimiter + " " + options.quote()));
    }

    /** Opens the file as text, past any byte order mark. */
    public static BufferedReader reader(Bytes file, Charset encoding) throws IOException {
        BufferedReader in = new BufferedReader(new InputStreamReader(file.open(), encoding));
        try {
            in.mark(1);
            if (in.read() != '\uFEFF') {
                in.reset();
            }
            return in;
        } catch (IOException e) {
            in.close();
            throw e;
        }
    }

    static BufferedReader smallReader(Bytes file, Charset encoding) throws IOException {
        try (InputStream in = file.open()) { // With a line end after it, the parser never needs room for more.
            String text = new String(in.readAllBytes(), encoding) + "\n";
            return new BufferedReader(new StringReader(text.startsWith("\uFEFF") ? text.substring(1) : text), 1);
        }
    }

    public static Charset encodingOf(Bytes file) throws IOException {
        try (InputStream in = new BufferedInputStream(file.open())) {
            in.mark(2);
            int first = in.read();
            int second = in.read();
            in.reset();
            if ((first == 0xFF && second == 0xFE) || (first > 0 && second == 0)) {
                return StandardCharsets.UTF_16LE;
            } else if ((first == 0xFE && second == 0xFF) || (first == 0 && second > 0)) {
                return StandardCharsets.UTF_16BE;
            }
            skipAscii(in);
            return isMostlyUtf8(new InputStreamReader(in, UTF_8)) ? UTF_8 : WINDOWS;
        }
    }

    /** Most files are nothing else, and passing over it is several times quicker than decoding it. */
    private static void skipAscii(InputStream in) throws IOException {
        byte[] block = new byte[SAMPLE_CHARS];
        while (true) {
            in.mark(block.length);
            int count = in.readNBytes(block, 0, block.length);
            int bits = 0;
            for (int i = 0; i < count; i++) {
                bits |= block[i];
            }
            if (bits < 0 || count < block.length) {
                in.reset();
                return;
            }
        }
    }

    private static boolean isMostlyUtf8(Reader in) throws IOException {
        char[] text = new char[SAMPLE_CHARS];
        int good = 0;
        int bad = 0;
        for (int count; good + bad < EVIDENCE && (count = in.read(text)) > 0; ) {
            for (int i = 0; i < count; i++) {
                if (text[i] == '\uFFFD') {
                    bad++;
                } else if (text[i] >= 0x80) {
                    good++;
                }
            }
        }
        return good >= bad;
    }

    /** Picks the delimiter that gives the most rows of one width. */
    private static char delimiterOf(String sample, TableOptions options) throws IOException {
        if (sample.matches("(?is)\"?sep=[^\r\n\"]\"?[\r\n].*")) {
            return sample.charAt(sample.indexOf('=') + 1);
        }
        char best = ',';
        long bestScore = 0;
        for (char delimiter :
                DELIMITERS.replace(String.valueOf(options.quote()), "").toCharArray()) {
            Map<Integer, Integer> rowsByWidth = new HashMap<>();
            Dialect trial = new Dialect(UTF_8, delimiter, options.quote(), true);
            try (Records records = new DelimitedRecords(
                    () -> new ByteArrayInputStream(sample.getBytes(UTF_8)), trial, 0, Integer.MAX_VALUE)) {
                Header.sample(records)
                        .forEach(row -> rowsByWidth.merge(row.cells().size(), 1, Integer::sum));
            }
            for (Map.Entry<Integer, Integer> rows : rowsByWidth.entrySet()) {
                long score = rows.getKey() < 2 ? 0 : ((long) rows.getValue() << 20) + rows.getKey();
                if (score > bestScore) {
                    best = delimiter;
                    bestScore = score;
                }
            }
        }
        return best;
    }
}
