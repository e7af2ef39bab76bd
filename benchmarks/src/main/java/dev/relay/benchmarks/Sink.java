package dev.relay.benchmarks;

import java.io.Closeable;

/** The Center at the end of the job. */
abstract class Sink implements Closeable {
    volatile Arrivals arrivals = new Arrivals(0, false);

    abstract String address();
}
