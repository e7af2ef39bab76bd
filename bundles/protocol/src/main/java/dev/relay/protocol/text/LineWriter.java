package dev.relay.protocol.text;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.relay.api.event.Batch;
import dev.relay.api.event.Event;
import dev.relay.api.event.EventKind;
import dev.relay.api.event.EventReader;
import dev.relay.api.event.Shape;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes events as realtime lines that parse back to the same events, types included. For one thread. */
public final class LineWriter {
    private static final int MAX_CACHED_NAMES = 16_384;
    private static final byte[] ID_KEY = "|I=".getBytes(US_ASCII);
    private static final byte[] EXPIRY_KEY = "|E=".getBytes(US_ASCII);
    private static final byte[] NULL = "null".getBytes(US_ASCII);
    private static final byte[] TRUE = "true".getBytes(US_ASCII);
    private static final byte[] FALSE = "false".getBytes(US_ASCII);

    /** For each shape, the text before each value, and last the text that gives the type. */
    private final Map<Shape, byte[][]> upsertKeys = new HashMap<>();

    private final Map<Shape, byte[][]> deleteKeys = new HashMap<>();
    private int cachedNames;

    /** Returns the reader's current event as a line without a number or a line end. */
    public String toLine(EventReader event) {
        TextBuffer out = new TextBuffer();
        write(event, LineParser.NO_SEQUENCE, out);
        return out.toString();
    }

    /** Appends the reader's current event, without a line end. */
    public void write(EventReader event, long sequence, TextBuffer out) {
        out.put(event.kind() == EventKind.UPSERT ? 'O' : 'D');
        if (sequence != LineParser.NO_SEQUENCE) {
            out.put('#').putNumber(sequence);
        }
        byte[][] keys = keys(event.kind(), event.shape());
        int size = keys.length - 1;
        out.put(keys[size]);
        if (event.hasId()) {
            quote(event.array(), event.idOffset(), event.idLength(), '"', out.put(ID_KEY));
        }
        if (event.hasExpiry()) {
            out.put(EXPIRY_KEY).putNumber(event.expiry()).put('L');
        }
        for (int slot = 0; slot < size; slot++) {
            writeValue(event, slot, out.put(keys[slot]));
        }
    }

    /** Appends the fields of a line that is no event, where no key is reserved. */
    public static void writeFields(Map<String, @Nullable Object> fields, TextBuffer out) {
        EventReader values = new EventReader()
                .reset(Batch.of("", List.of(new Event(EventKind.UPSERT, "Fields", null, null, fields))));
        values.next();
        int slot = 0;
        for (String key : fields.keySet()) {
            byte[] name = key.getBytes(UTF_8);
            out.put('|');
            if (Names.isBare(name)) {
                out.put(name);
            } else {
                quote(name, 0, name.length, '`', out);
            }
            writeValue(values, slot++, out.put('='));
        }
    }

    /** Appends text as a string value. */
    public static void writeString(String text, TextBuffer out) {
        byte[] utf8 = text.getBytes(UTF_8);
        quote(utf8, 0, utf8.length, '"', out);
    }

    private byte[][] keys(EventKind kind, Shape shape) {
        Map<Shape, byte[][]> cache = kind == EventKind.UPSERT ? upsertKeys : deleteKeys;
        byte[][] keys = cache.get(shape);
        if (keys == null) {
            keys = makeKeys(kind, shape);
            cachedNames += keys.length;
            if (cachedNames > MAX_CACHED_NAMES) {
                upsertKeys.clear();
                deleteKeys.clear();
                cachedNames = keys.length;
            }
            cache.put(shape, keys);
        }
        return keys;
    }

    private static byte[][] makeKeys(EventKind kind, Shape shape) {
        byte[][] keys = new byte[shape.size() + 1][];
        TextBuffer key = new TextBuffer();
        for (int slot = 0; slot < shape.size(); slot++) {
            byte[] name = shape.names().get(slot).getBytes(UTF_8);
            key.put('|');
            if (Names.needsBackticks(kind, name)) {
                quote(name, 0, name.length, '`', key);
            } else {
                key.put(name);
            }
            keys[slot] = Arrays.copyOf(key.put('=').array(), key.length());
            key.clear();
        }
        writeString(shape.type(), key.put("|T="));
        keys[shape.size()] = Arrays.copyOf(key.array(), key.length());
        return keys;
    }

    private static void writeValue(EventReader event, int slot, TextBuffer out) {
        switch (event.type(slot)) {
            case NULL -> out.put(NULL);
            case BOOLEAN -> out.put(event.getBoolean(slot) ? TRUE : FALSE);
            case INT -> out.putNumber(event.getInt(slot));
            case LONG -> out.putNumber(event.getLong(slot)).put('L');
            case FLOAT -> writeFloat(event.getFloat(slot), out);
            case DOUBLE -> writeDouble(event.getDouble(slot), out);
            case DECIMAL ->
                out.put(event.array(), event.offset(slot), event.length(slot)).put('M');
            case STRING -> quote(event.array(), event.offset(slot), event.length(slot), '"', out);
            case ENUM -> quote(event.array(), event.offset(slot), event.length(slot), '\'', out);
            case JSON -> {
                quote(event.array(), event.offset(slot), event.length(slot), '"', out);
                out.put('J');
            }
            case BINARY -> out.put("\"" + event.get(slot) + "\"U");
            case TIMESTAMP -> {
                if (event.getNanoOfMilli(slot) == 0) {
                    out.putNumber(event.getEpochMillis(slot)).put('T');
                } else {
                    out.put("\"" + event.get(slot) + "\"T");
                }
            }
        }
    }

    /** Prices and the like have few decimals, so try those first: it is many times faster than the JDK's search. */
    private static void writeDouble(double value, TextBuffer out) {
        double magnitude = Math.abs(value);
        for (int scale = 1; scale <= 8 && magnitude < 1e7; scale++) {
            double scaled = Math.rint(magnitude * NumberParser.POWERS_OF_TEN[scale]);
            if (scaled / NumberParser.POWERS_OF_TEN[scale] == magnitude) {
                writeScaled(value, (long) scaled, scale, out);
                out.put('D');
                return;
            }
        }
        out.put(Double.isFinite(value) ? value + "D" : Double.toString(value));
    }

    private static void writeFloat(float value, TextBuffer out) {
        float magnitude = Math.abs(value);
        for (int scale = 1; scale <= 8 && magnitude < 1e7; scale++) {
            double scaled = Math.rint(magnitude * NumberParser.POWERS_OF_TEN[scale]);
            double parsed = scaled / NumberParser.POWERS_OF_TEN[scale];
            if ((float) parsed == magnitude && !NumberParser.isBetweenFloats(parsed)) {
                writeScaled(value, (long) scaled, scale, out);
                return;
            }
        }
        out.put(value + "F");
    }

    private static void writeScaled(double signed, long scaled, int scale, TextBuffer out) {
        if (Double.doubleToRawLongBits(signed) < 0) {
            out.put('-');
        }
        long unit = (long) NumberParser.POWERS_OF_TEN[scale];
        long whole = scaled / unit;
        out.putNumber(whole).put('.').putDigits(scaled - whole * unit, scale);
    }

    private static void quote(byte[] utf8, int offset, int length, char quote, TextBuffer out) {
        out.put(quote);
        int plain = offset;
        for (int at = offset; at < offset + length; at++) {
            byte next = utf8[at];
            if (next == quote || next == '\\' || (next >= 0 && next < ' ')) {
                escape(next, out.put(utf8, plain, at - plain).put('\\'));
                plain = at + 1;
            }
        }
        out.put(utf8, plain, offset + length - plain).put(quote);
    }

    private static void escape(byte character, TextBuffer out) {
        switch (character) {
            case '"', '\'', '\\' -> out.put(character);
            case '\n' -> out.put('n');
            case '\r' -> out.put('r');
            case '\t' -> out.put('t');
            default -> out.put("u00" + HexFormat.of().toHexDigits(character));
        }
    }
}
