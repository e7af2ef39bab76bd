package dev.relay.protocol.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;

/** Text that is written again and again. A short one is held as words, which are quicker to store than bytes are to copy. */
public final class Piece {
    static final int MAX_SHORT_BYTES = 24;

    final byte[] bytes;
    private final long first;
    private final long second;
    private final long third;

    public Piece(String text) {
        bytes = text.getBytes(UTF_8);
        byte[] padded = Arrays.copyOf(bytes, MAX_SHORT_BYTES);
        first = Words.get(padded, 0);
        second = Words.get(padded, 8);
        third = Words.get(padded, 16);
    }

    /** Returns where it ends. It needs room for its length or {@link #MAX_SHORT_BYTES}, whichever is more. */
    int writeTo(byte[] out, int at) {
        int count = bytes.length;
        Words.set(out, at, first);
        if (count > MAX_SHORT_BYTES) {
            System.arraycopy(bytes, 0, out, at, count);
        } else if (count > 8) {
            Words.set(out, at + 8, second);
            Words.set(out, at + 16, third);
        }
        return at + count;
    }
}
