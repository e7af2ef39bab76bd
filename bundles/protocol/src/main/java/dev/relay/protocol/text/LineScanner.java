package dev.relay.protocol.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;

/** A place in one line, and the reading of quoted text, which names and values share. */
final class LineScanner {
    static final int END = -1;

    byte[] bytes = new byte[0];
    int at;
    int end;

    /** The text that was read last: a slice of the line if it had no escapes, else of a buffer. */
    byte[] text = bytes;

    int textOffset;
    int textLength;

    private final TextBuffer unescaped = new TextBuffer();
    private int start;

    void reset(byte[] line, int from, int to) {
        if (bytes != line) { // Storing a reference costs the collector's barrier.
            bytes = line;
        }
        start = from;
        at = from;
        end = to;
    }

    int peek() {
        return at < end ? bytes[at] & 0xFF : END;
    }

    boolean take(int expected) {
        if (peek() != expected) {
            return false;
        }
        at++;
        return true;
    }

    void skipSpaces() {
        while (at < end && (bytes[at] == ' ' || bytes[at] == '\t' || bytes[at] == '\r')) {
            at++;
        }
    }

    /** Makes the bytes from {@code from} to {@code to} the text. */
    void slice(int from, int to) {
        text = bytes;
        textOffset = from;
        textLength = to - from;
    }

    String textAsString() {
        return new String(text, textOffset, textLength, UTF_8);
    }

    /** Reads from the opening quote, which is next, to past the closing one. */
    void readQuoted() throws LineException {
        byte[] line = bytes;
        int opening = at;
        byte quote = line[opening];
        int scan = opening + 1;
        while (scan < end && line[scan] != quote && line[scan] != '\\' && line[scan] >= 0) {
            scan++;
        }
        if (scan < end && line[scan] == quote) {
            slice(opening + 1, scan);
            at = scan + 1;
        } else {
            readUnusual(opening, scan);
        }
    }

    LineException error(String cause) {
        return errorAt(at, cause);
    }

    LineException errorAt(int offset, String cause) {
        int column = 1;
        for (int i = start; i < offset; i++) {
            column += (bytes[i] & 0xC0) == 0x80 ? 0 : 1;
        }
        return new LineException("column " + column + ": " + cause);
    }

    private void readUnusual(int opening, int plainEnd) throws LineException {
        unescaped.clear();
        unescaped.put(bytes, opening + 1, plainEnd - opening - 1);
        at = plainEnd;
        while (!take(bytes[opening])) {
            int next = peek();
            if (next == END) {
                throw errorAt(opening, "this quote is never closed");
            } else if (next == '\\') {
                readEscape();
            } else {
                int width = next < 0x80 ? 1 : utf8Width(next);
                unescaped.put(bytes, at, width);
                at += width;
            }
        }
        text = unescaped.array();
        textOffset = 0;
        textLength = unescaped.length();
    }

    private void readEscape() throws LineException {
        int backslash = at++;
        int letter = peek();
        at++;
        switch (letter) {
            case '\\', '"', '\'', '`', '|' -> unescaped.put(letter);
            case 'n' -> unescaped.put('\n');
            case 'r' -> unescaped.put('\r');
            case 't' -> unescaped.put('\t');
            case 'f' -> unescaped.put('\f');
            case 'b' -> unescaped.put('\b');
            case 'u' -> unescaped.put(Character.toString(readCodePoint(backslash)));
            default -> throw errorAt(backslash, "unknown escape; write a backslash as two");
        }
    }

    private int readCodePoint(int backslash) throws LineException {
        char unit = readHex(backslash);
        if (!Character.isSurrogate(unit)) {
            return unit;
        }
        char low = take('\\') && take('u') ? readHex(backslash) : ' ';
        if (!Character.isSurrogatePair(unit, low)) {
            throw errorAt(backslash, "this escape is half of a surrogate pair");
        }
        return Character.toCodePoint(unit, low);
    }

    private char readHex(int backslash) throws LineException {
        int unit = 0;
        for (int i = 0; i < 4; i++, at++) {
            if (!HexFormat.isHexDigit(peek())) {
                throw errorAt(backslash, "a Unicode escape needs four hex digits");
            }
            unit = unit << 4 | HexFormat.fromHexDigit(peek());
        }
        return (char) unit;
    }

    /** Checks the sequence that starts here: shortest form, no surrogate, and within Unicode. */
    private int utf8Width(int lead) throws LineException {
        int width = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
        boolean valid = lead >= 0xC2 && lead <= 0xF4 && at + width <= end;
        int codePoint = lead & (0xFF >> (width + 1));
        for (int i = 1; valid && i < width; i++) {
            valid = (bytes[at + i] & 0xC0) == 0x80;
            codePoint = codePoint << 6 | (bytes[at + i] & 0x3F);
        }
        int least = width == 4 ? 0x10000 : width == 3 ? 0x800 : 0x80;
        if (!valid || codePoint < least || codePoint > 0x10FFFF || (codePoint >= 0xD800 && codePoint <= 0xDFFF)) {
            throw error("the text is not valid UTF-8");
        }
        return width;
    }
}
