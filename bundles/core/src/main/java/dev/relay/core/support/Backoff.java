package dev.relay.core.support;

import java.time.Duration;

/** How long to wait after failures in a row: from 0.1 s, doubling, up to 5 s. */
public final class Backoff {
    private Backoff() {}

    public static Duration after(int failures) {
        return Duration.ofMillis(Math.min(5000, 50L << Math.min(failures, 10)));
    }
}
