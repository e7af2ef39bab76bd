package dev.relay.core.feed;

import dev.relay.host.admin.InputCounts;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Counts what becomes of input, for a session and for the feed above it. Thread-safe. */
final class Tally {
    private final @Nullable Tally parent;
    private final AtomicLong accepted = new AtomicLong();
    private final AtomicLong rejected = new AtomicLong();
    private final AtomicLong repeats = new AtomicLong();

    Tally(@Nullable Tally parent) {
        this.parent = parent;
    }

    void add(long moreAccepted, long moreRejected, long moreRepeats) {
        accepted.addAndGet(moreAccepted);
        rejected.addAndGet(moreRejected);
        repeats.addAndGet(moreRepeats);
        if (parent != null) {
            parent.add(moreAccepted, moreRejected, moreRepeats);
        }
    }

    InputCounts counts() {
        return new InputCounts(accepted.get(), rejected.get(), repeats.get());
    }
}
