package dev.relay.core.support;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Wakes one thread that has something to look at. A signal that comes before the wait is not lost. */
public final class Signal {
    private final AtomicBoolean raised = new AtomicBoolean();
    private volatile @Nullable Thread waiter;

    public void raise() {
        if (!raised.get() && !raised.getAndSet(true)) {
            LockSupport.unpark(waiter);
        }
    }

    /** Waits for a signal. It may return early; an interrupt counts as one, and is cleared. */
    public void await() {
        await(Duration.ofDays(1));
    }

    public void await(Duration limit) {
        waiter = Thread.currentThread();
        if (!raised.get() && !Thread.interrupted()) {
            LockSupport.parkNanos(this, limit.toNanos());
        }
        raised.set(false);
    }

    /** Waits out the time, unless the condition comes true at a signal. */
    public void awaitUnless(BooleanSupplier condition, Duration time) {
        long startNs = System.nanoTime();
        for (Duration left = time; !left.isNegative() && !condition.getAsBoolean(); ) {
            await(left);
            left = time.minusNanos(System.nanoTime() - startNs);
        }
    }
}
