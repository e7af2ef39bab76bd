package dev.relay.benchmarks;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.nio.ByteBuffer;
import java.util.SplittableRandom;

/** The job's input: lines of exactly 95 bytes with a type, an id and eight fields, of which the first numbers them. */
final class Rows {
    static final int BYTES = 95;
    /** The number of the first row. All have eight digits. */
    static final int FIRST = 10_000_000;

    // Where the values start in a line.
    static final int ID = 15;
    static final int SYM = 38;
    static final int PX = 47;
    static final int QTY = 59;
    static final int SIDE = 66;
    static final int VENUE = 72;
    static final int FEE = 82;

    final int count;
    private final ByteBuffer bytes;

    Rows(int count) {
        this.count = count;
        this.bytes = ByteBuffer.allocateDirect(Math.multiplyExact(count, BYTES));
        SplittableRandom random = new SplittableRandom(1);
        for (int row = 0; row < count; row++) {
            byte[] line = ("O|T=\"Trade\"|I=\"k" + random.nextInt(1000, 10_000) + "\"|n=" + (FIRST + row)
                            + "|sym=\"S" + random.nextInt(100, 1000) + "\"|px=" + random.nextInt(100, 1000) + "."
                            + random.nextInt(10, 100)
                            + "D|qty=" + (isSmall(row) ? random.nextInt(100, 200) : random.nextInt(200, 1000)) + "|s='"
                            + (random.nextBoolean() ? 'B' : 'S')
                            + "'|v=\"XNYS\"|fee=0." + random.nextInt(10, 100) + "|ok=true\n")
                    .getBytes(US_ASCII);
            if (line.length != BYTES) {
                throw new IllegalStateException("a row has " + line.length + " bytes");
            }
            bytes.put(line);
        }
    }

    /** Tells whether a row is of the tenth whose qty is under 200, which the job's filter drops. */
    static boolean isSmall(int row) {
        return row % 10 == 5;
    }

    ByteBuffer lines(int from, int to) {
        return bytes.slice(from * BYTES, (to - from) * BYTES);
    }

    /** Returns the number in some columns of a row, without its decimal point. */
    int digits(int row, int column, int length) {
        int number = 0;
        for (int at = row * BYTES + column; at < row * BYTES + column + length; at++) {
            number = bytes.get(at) == '.' ? number : number * 10 + bytes.get(at) - '0';
        }
        return number;
    }

    /** Tells whether some columns of a row hold this text. */
    boolean holds(int row, int column, int length, byte[] text, int offset, int textLength) {
        boolean same = length == textLength;
        for (int i = 0; same && i < length; i++) {
            same = bytes.get(row * BYTES + column + i) == text[offset + i];
        }
        return same;
    }
}
