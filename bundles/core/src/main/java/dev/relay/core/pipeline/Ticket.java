package dev.relay.core.pipeline;

import dev.relay.api.feed.Commit;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** One commit, on its way into the journal and then as its receipt. Its futures are made only if they are asked for. */
final class Ticket implements Commit {
    private final Executor notifier;
    private final Deliveries deliveries;
    private final @Nullable Set<String> centers;
    private boolean settled;
    private long sequence;
    private @Nullable Exception failure;
    private @Nullable CompletableFuture<Void> safe;

    /** Makes a ticket whose futures complete on {@code notifier}, since they run a plugin's code. */
    Ticket(Executor notifier, Deliveries deliveries, @Nullable Set<String> centers) {
        this.centers = centers;
        this.notifier = notifier;
        this.deliveries = deliveries;
    }

    @Override
    public synchronized CompletableFuture<Void> safe() {
        if (safe == null) {
            safe = new CompletableFuture<>();
            if (settled) {
                complete(safe, failure);
            }
        }
        return safe;
    }

    @Override
    public CompletableFuture<Void> delivered() {
        return safe().thenCompose(done -> deliveries.await(sequence(), centers, notifier));
    }

    /** Takes the journal's last sequence number once this commit is in it, or why it never will be. */
    synchronized void settle(long last, @Nullable Exception cause) {
        settled = true;
        sequence = last;
        failure = cause;
        CompletableFuture<Void> waiting = safe;
        if (waiting != null) {
            notifier.execute(() -> complete(waiting, cause));
        }
    }

    private synchronized long sequence() {
        return sequence;
    }

    static void complete(CompletableFuture<Void> future, @Nullable Exception cause) {
        if (cause == null) {
            future.complete(null);
        } else {
            future.completeExceptionally(cause);
        }
    }
}
