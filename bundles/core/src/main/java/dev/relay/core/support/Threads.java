package dev.relay.core.support;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts and ends the relay's threads. */
public final class Threads {
    private static final Logger LOG = LoggerFactory.getLogger(Threads.class);

    private Threads() {}

    public static Thread create(String name, Runnable work) {
        Thread thread = new Thread(null, work, "relay-" + name, 0, false);
        thread.setDaemon(true);
        // An inherited loader would keep alive whichever bundle happened to cause the thread.
        thread.setContextClassLoader(null);
        thread.setUncaughtExceptionHandler((dead, failure) -> LOG.error("{} ended", dead.getName(), failure));
        return thread;
    }

    public static Thread start(String name, Runnable work) {
        Thread thread = create(name, work);
        thread.start();
        return thread;
    }

    /** Returns whether the thread ended in time. */
    public static boolean join(Thread thread, Duration limit) {
        try {
            thread.join(Math.max(1, limit.toMillis()));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return !thread.isAlive();
    }

    /** Returns whether the condition came true in time. It polls, so it is for shutdowns and the like. */
    public static boolean await(BooleanSupplier condition, Duration limit) {
        long startNs = System.nanoTime();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - startNs > limit.toNanos()
                    || Thread.currentThread().isInterrupted()) {
                return false;
            }
            LockSupport.parkNanos(2_000_000);
        }
        return true;
    }
}
