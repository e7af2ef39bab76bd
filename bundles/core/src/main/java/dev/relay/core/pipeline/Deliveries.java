package dev.relay.core.pipeline;

import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** The commits whose handlers wait for their Centers to acknowledge them. Thread-safe. */
final class Deliveries {
    private record Waiter(long sequence, CompletableFuture<Void> future, Executor notifier) {
        void finish(@Nullable Exception cause) {
            notifier.execute(() -> Ticket.complete(future, cause));
        }
    }

    /** By the Centers that they wait for; null is all. */
    private final Map<@Nullable Set<String>, PriorityQueue<Waiter>> waiters = new HashMap<>();

    private final ToLongFunction<Predicate<String>> deliveredThrough;

    /** Takes the way to learn how far the chosen Centers have all come. */
    Deliveries(ToLongFunction<Predicate<String>> deliveredThrough) {
        this.deliveredThrough = deliveredThrough;
    }

    synchronized CompletableFuture<Void> await(long sequence, @Nullable Set<String> centers, Executor notifier) {
        Waiter waiter = new Waiter(sequence, new CompletableFuture<>(), notifier);
        waiters.computeIfAbsent(centers, key -> new PriorityQueue<>(Comparator.comparingLong(Waiter::sequence)))
                .add(waiter);
        check();
        return waiter.future();
    }

    synchronized void check() {
        if (!waiters.isEmpty()) {
            waiters.forEach((centers, queue) -> {
                long through = deliveredThrough.applyAsLong(center -> centers == null || centers.contains(center));
                while (!queue.isEmpty() && queue.element().sequence() <= through) {
                    queue.remove().finish(null);
                }
            });
            waiters.values().removeIf(Collection::isEmpty);
        }
    }

    /** Fails the commits in a range that wait for this Center; with null, all in the range. */
    synchronized void fail(long first, long last, @Nullable String center, String reason) {
        waiters.forEach((centers, queue) -> {
            for (Iterator<Waiter> all = queue.iterator();
                    (center == null || centers == null || centers.contains(center)) && all.hasNext(); ) {
                Waiter waiter = all.next();
                if (waiter.sequence() >= first && waiter.sequence() <= last) {
                    all.remove();
                    waiter.finish(new IllegalStateException("not delivered: " + reason));
                }
            }
        });
    }
}
