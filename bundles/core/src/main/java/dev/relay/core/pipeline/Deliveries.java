package dev.relay.core.pipeline;

import java.util.Comparator;
import java.util.Iterator;
import java.util.PriorityQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The commits whose handlers wait for every Center to acknowledge them. Thread-safe. */
final class Deliveries {
    private record Waiter(long sequence, CompletableFuture<Void> future, Executor notifier) {
        void finish(@Nullable Exception cause) {
            notifier.execute(() -> Ticket.complete(future, cause));
        }
    }

    private final PriorityQueue<Waiter> waiters = new PriorityQueue<>(Comparator.comparingLong(Waiter::sequence));
    private final LongSupplier deliveredThrough;

    Deliveries(LongSupplier deliveredThrough) {
        this.deliveredThrough = deliveredThrough;
    }

    synchronized CompletableFuture<Void> await(long sequence, Executor notifier) {
        Waiter waiter = new Waiter(sequence, new CompletableFuture<>(), notifier);
        waiters.add(waiter);
        check();
        return waiter.future();
    }

    synchronized void check() {
        long through = waiters.isEmpty() ? 0 : deliveredThrough.getAsLong();
        while (!waiters.isEmpty() && waiters.element().sequence() <= through) {
            waiters.remove().finish(null);
        }
    }

    synchronized void fail(long first, long last, String reason) {
        for (Iterator<Waiter> all = waiters.iterator(); all.hasNext(); ) {
            Waiter waiter = all.next();
            if (waiter.sequence() >= first && waiter.sequence() <= last) {
                all.remove();
                waiter.finish(new IllegalStateException("not delivered: " + reason));
            }
        }
    }
}
