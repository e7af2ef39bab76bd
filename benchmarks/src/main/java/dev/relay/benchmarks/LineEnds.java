package dev.relay.benchmarks;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Finds line feeds cheaply, since the benchmark shares its cores with what it measures. */
final class LineEnds {
    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());

    private LineEnds() {}

    /** Counts them in ASCII text that has no other control character, eight bytes at a time. */
    static int count(byte[] text, int length) {
        int count = 0;
        int at = 0;
        for (; at <= length - Long.BYTES; at += Long.BYTES) {
            count += Long.bitCount(~((long) WORDS.get(text, at) + 0x6060606060606060L) & 0x8080808080808080L);
        }
        for (; at < length; at++) {
            count += text[at] == '\n' ? 1 : 0;
        }
        return count;
    }

    /** Returns where the whole lines end. */
    static int afterLast(byte[] text, int length) {
        int end = length;
        while (end > 0 && text[end - 1] != '\n') {
            end--;
        }
        return end;
    }
}
