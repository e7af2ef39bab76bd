package dev.relay.host.config;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Tells when a set of files should be read again: once it has changed and then stood still for a second. While one of
 * them has zero bytes it is being rewritten, so that never counts. For one thread, which polls a few times a second.
 */
public final class WatchedFiles {
    private static final long QUIET_NS = TimeUnit.SECONDS.toNanos(1);

    private record Stamp(
            FileTime modified, long size, @Nullable Object key) {}

    private final Supplier<List<Path>> files;
    private final LongSupplier nanoClock;
    private Map<Path, Stamp> applied;
    private Map<Path, Stamp> seen;
    private long seenSinceNs;

    /** Starts from the files as they are now, which the caller is about to read. */
    public WatchedFiles(Supplier<List<Path>> files, LongSupplier nanoClock) {
        this.files = files;
        this.nanoClock = nanoClock;
        this.applied = stamps();
        this.seen = applied;
    }

    /** Returns true once for each settled change. */
    public boolean poll() {
        Map<Path, Stamp> now = stamps();
        if (!now.equals(seen)) {
            seen = now;
            seenSinceNs = nanoClock.getAsLong();
        }
        if (now.equals(applied)
                || nanoClock.getAsLong() - seenSinceNs < QUIET_NS
                || !emptied(now).isEmpty()) {
            return false;
        }
        applied = now;
        return true;
    }

    /** Tells whether the files are still as the last poll saw them, so that what was read since is whole. */
    public boolean unchanged() {
        return stamps().equals(applied);
    }

    /** Returns the files that have stood empty for a second, and so hold up the rest. */
    public List<Path> emptied() {
        return nanoClock.getAsLong() - seenSinceNs < QUIET_NS ? List.of() : emptied(seen);
    }

    private List<Path> emptied(Map<Path, Stamp> now) {
        return now.entrySet().stream()
                .filter(file -> file.getValue().size() == 0 && !file.getValue().equals(applied.get(file.getKey())))
                .map(Map.Entry::getKey)
                .toList();
    }

    private Map<Path, Stamp> stamps() {
        Map<Path, Stamp> stamps = new HashMap<>();
        for (Path file : files.get()) {
            try {
                BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
                stamps.put(file, new Stamp(attributes.lastModifiedTime(), attributes.size(), attributes.fileKey()));
            } catch (IOException absent) {
                // Having no stamp is this file's state; whoever reads it reports the cause.
            }
        }
        return stamps;
    }
}
