package dev.relay.journal;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One segment file. The writer extends the newest; readers see only what it has committed. */
final class Segment {
    private static final String PREFIX = "messages.recovery.";
    private static final Pattern NAME = Pattern.compile(Pattern.quote(PREFIX) + "0*(\\d{1,18})");

    /** How far a segment goes, in bytes and in sequence numbers; {@code first - 1} while it has no frame. */
    record Extent(long bytes, long last, long writtenMillis) {}

    final String name;
    final long first;
    volatile Extent extent;

    Segment(String name, long first, Extent extent) {
        this.name = name;
        this.first = first;
        this.extent = extent;
    }

    static String name(long first) {
        return String.format(Locale.ROOT, "%s%020d", PREFIX, first);
    }

    /** Returns the first sequence number that a file's name gives, or -1 if it is no segment. */
    static long firstOf(String name) {
        Matcher parts = NAME.matcher(name);
        return parts.matches() ? Long.parseLong(parts.group(1)) : -1;
    }

    boolean isEmpty() {
        return extent.last() < first;
    }
}
