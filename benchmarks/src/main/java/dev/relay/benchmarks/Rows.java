package dev.relay.benchmarks;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.SplittableRandom;

/** The job's input: lines of exactly 95 bytes with a type, an id and eight fields, of which the first numbers them. */
final class Rows {
    static final int BYTES = 95;
    /** The number of the first row. All have eight digits. */
    static final int FIRST = 10_000_000;

    final int count;
    final byte[] bytes;

    Rows(int count) {
        this.count = count;
        this.bytes = new byte[Math.multiplyExact(count, BYTES)];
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
            System.arraycopy(line, 0, bytes, row * BYTES, BYTES);
        }
    }

    /** Tells whether a row is of the tenth whose qty is under 200, which the job's filter drops. */
    static boolean isSmall(int row) {
        return row % 10 == 5;
    }
}
