package dev.relay.benchmarks;

import java.io.IOException;
import java.io.UncheckedIOException;

/** The disk that all set-ups share. */
final class Disk {
    private Disk() {}

    /** Waits until what the system holds for it has been written. */
    static void settle() {
        try {
            new ProcessBuilder("sync").start().onExit().join();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
