package dev.relay.core.pipeline;

import java.util.Arrays;

/**
 * Counts one Center's events, so that routed = delivered + pending + refused + cut. It notes the running total of routed events
 * at each batch that is still owed, and at fewer once there are very many, between which it estimates. What the journal held
 * before, or holds behind a cursor that moves back, counts one event for each sequence number. Thread-safe.
 */
final class Ledger {
    private static final int MAX_MARKS = 4096;

    record Counts(long routed, long delivered, long pending, long refused, long cut) {}

    private final long[] sequences = new long[MAX_MARKS + 2];
    private final long[] totals = new long[MAX_MARKS + 2];
    private int marks = 1;
    private long passed;
    private long cutThrough;
    private long cut;
    private long delivered;

    /** Turns to a journal. What was pending in another is lost. */
    synchronized void open(long cursor, long last) {
        cut(passed + 1, Long.MAX_VALUE);
        totals[0] = totals[marks - 1];
        sequences[0] = cursor;
        marks = 1;
        passed = cursor;
        cutThrough = 0;
        appended(last, last - cursor);
    }

    synchronized void appended(long last, long events) {
        if (last > sequences[marks - 1]) {
            if (marks >= MAX_MARKS) {
                makeRoom();
            }
            sequences[marks] = last;
            totals[marks] = totals[marks - 1] + events;
            marks++;
        }
    }

    synchronized void moved(long cursor) {
        if (cursor < passed) {
            makeRoom();
            long again = passed - cursor;
            System.arraycopy(sequences, 0, sequences, 1, marks);
            System.arraycopy(totals, 0, totals, 1, marks++);
            sequences[0] = cursor;
            for (int mark = 1; mark < marks; mark++) {
                totals[mark] += again;
            }
            cutThrough = 0;
        }
        passed = cursor;
    }

    /** Notes a range that the Center will not get, of which a part may have been noted before. */
    synchronized void cut(long first, long last) {
        cut += between(first - 1, last);
        cutThrough = Math.max(cutThrough, last);
    }

    /** Takes the last sequence numbers that were sent, and that are gone from the journal. */
    synchronized Counts counts(long refused, long sent, long gone) {
        long routed = totals[marks - 1];
        long lost = cut + between(sent, gone);
        delivered = Math.max(delivered, totalAt(passed) - refused - cut);
        long pending = Math.max(0, routed - delivered - refused - lost);
        return new Counts(delivered + pending + refused + lost, delivered, pending, refused, lost);
    }

    private long between(long after, long last) {
        return Math.max(0, totalAt(last) - totalAt(Math.max(after, Math.max(passed, cutThrough))));
    }

    private long totalAt(long sequence) {
        int found = Arrays.binarySearch(sequences, 0, marks, sequence);
        int next = -found - 1;
        if (found >= 0 || next == 0 || next == marks) {
            return totals[found >= 0 ? found : Math.max(0, next - 1)];
        }
        double share = (double) (sequence - sequences[next - 1]) / (double) (sequences[next] - sequences[next - 1]);
        return totals[next - 1] + Math.round(share * (double) (totals[next] - totals[next - 1]));
    }

    /** Makes the cursor the first mark, and keeps every other of the rest if they are many. */
    private void makeRoom() {
        long start = Math.min(passed, sequences[marks - 1]);
        totals[0] = totalAt(start);
        sequences[0] = start;
        boolean thin = marks > MAX_MARKS / 2 && sequences[MAX_MARKS / 2] > start;
        int kept = 1;
        for (int mark = 1; mark < marks; mark++) {
            if (sequences[mark] > start && (!thin || (marks - mark) % 2 == 1)) {
                sequences[kept] = sequences[mark];
                totals[kept++] = totals[mark];
            }
        }
        marks = kept;
    }
}
