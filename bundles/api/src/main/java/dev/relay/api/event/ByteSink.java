package dev.relay.api.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;

/** A growing array that takes the batch format's primitives. */
final class ByteSink {
    byte[] bytes = new byte[128];
    int length;

    void putByte(int value) {
        reserve(1);
        bytes[length++] = (byte) value;
    }

    void putInt(int value) {
        reserve(4);
        BatchFormat.INT.set(bytes, length, value);
        length += 4;
    }

    void putLong(long value) {
        reserve(8);
        BatchFormat.LONG.set(bytes, length, value);
        length += 8;
    }

    /** Puts a tag and then the lowest bytes of a value, of which there are 1, 4 or 8. */
    void putTagged(int tag, long value, int count) {
        reserve(9);
        byte[] into = bytes;
        int at = length;
        into[at] = (byte) tag;
        BatchFormat.LONG.set(into, at + 1, value << (64 - 8 * count));
        length = at + 1 + count;
    }

    void putVarint(int value) {
        int rest = value;
        while (rest > 0x7F) {
            putByte(rest | 0x80);
            rest >>>= 7;
        }
        putByte(rest);
    }

    void put(byte[] source, int offset, int count) {
        reserve(count);
        if (count >= 0 && count <= 8 && offset <= source.length - 8 && length <= bytes.length - 8) {
            // One word is quicker than a call to copy so little. What it writes past the end does not count.
            BatchFormat.LONG.set(bytes, length, (long) BatchFormat.LONG.get(source, offset));
        } else {
            System.arraycopy(source, offset, bytes, length, count);
        }
        length += count;
    }

    void putSized(byte[] source, int offset, int count) {
        byte[] into = bytes;
        int at = length;
        if (count >= 0 && count <= 8 && offset <= source.length - 8 && at <= into.length - 9) {
            into[at] = (byte) count;
            BatchFormat.LONG.set(into, at + 1, (long) BatchFormat.LONG.get(source, offset));
            length = at + 1 + count;
        } else {
            putVarint(count);
            put(source, offset, count);
        }
    }

    void putText(String text) {
        byte[] utf8 = text.getBytes(UTF_8);
        putSized(utf8, 0, utf8.length);
    }

    static int varintBytes(int value) {
        return value < 0x80 ? 1 : (38 - Integer.numberOfLeadingZeros(value)) / 7;
    }

    private void reserve(int count) {
        if (count > bytes.length - length) {
            grow(count);
        }
    }

    private void grow(int count) {
        bytes = Arrays.copyOf(bytes, Math.max(bytes.length * 2, Math.addExact(length, count)));
    }
}
