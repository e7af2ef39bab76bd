package dev.relay.protocol.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;

/** A growing array of UTF-8 text. For one thread. */
public final class TextBuffer {
    private byte[] bytes = new byte[256];
    private int length;

    public byte[] array() {
        return bytes;
    }

    public int length() {
        return length;
    }

    public void clear() {
        length = 0;
    }

    /** Appends one byte. */
    public TextBuffer put(int ascii) {
        reserve(1);
        bytes[length++] = (byte) ascii;
        return this;
    }

    public TextBuffer put(byte[] source) {
        return put(source, 0, source.length);
    }

    public TextBuffer put(byte[] source, int offset, int count) {
        reserve(count);
        System.arraycopy(source, offset, bytes, length, count);
        length += count;
        return this;
    }

    public TextBuffer put(String text) {
        return put(text.getBytes(UTF_8));
    }

    public TextBuffer putNumber(long value) {
        if (value == Long.MIN_VALUE) {
            return put(Long.toString(value));
        }
        if (value < 0) {
            put('-');
        }
        long magnitude = Math.abs(value);
        int digits = 1;
        for (long next = 10; digits < 19 && magnitude >= next; next *= 10) {
            digits++;
        }
        return putDigits(magnitude, digits);
    }

    /** Appends the last {@code digits} digits of a number that is not negative, with leading zeros. */
    TextBuffer putDigits(long value, int digits) {
        reserve(digits);
        long rest = value;
        for (int at = length + digits - 1; at >= length; at--) {
            long higher = rest / 10;
            bytes[at] = (byte) ('0' + (rest - higher * 10));
            rest = higher;
        }
        length += digits;
        return this;
    }

    @Override
    public String toString() {
        return new String(bytes, 0, length, UTF_8);
    }

    private void reserve(int count) {
        if (count > bytes.length - length) {
            bytes = Arrays.copyOf(bytes, Math.max(bytes.length * 2, Math.addExact(length, count)));
        }
    }
}
