package dev.relay.benchmarks;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Checks that a run's rows reach the Center once each and in order, and notes when. One thread reports rows. */
final class Arrivals {
    final long[] timesNs;
    private final CompletableFuture<Long> done = new CompletableFuture<>();
    private final boolean filtered;
    private int next;

    Arrivals(int rows, boolean filtered) {
        this.filtered = filtered;
        timesNs = new long[rows];
    }

    void row(int number, long nowNs) {
        if (number != Rows.FIRST + next) {
            done.completeExceptionally(
                    new IllegalStateException("row " + number + " came in place of " + (Rows.FIRST + next)));
            return;
        }
        timesNs[next++] = nowNs;
        next += isExpected(next) ? 0 : 1;
        if (next >= timesNs.length) {
            done.complete(nowNs);
        }
    }

    boolean isExpected(int row) {
        return !filtered || !Rows.isSmall(row);
    }

    /** Returns when the last row came. */
    long awaitLast() throws InterruptedException, ExecutionException, TimeoutException {
        return done.get(2, TimeUnit.MINUTES);
    }
}
