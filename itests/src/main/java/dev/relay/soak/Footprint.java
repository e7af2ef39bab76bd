package dev.relay.soak;

import dev.relay.harness.Jvm;
import java.io.IOException;
import java.util.List;
import java.util.function.ToLongFunction;

/** What the relay's process holds at one moment. */
record Footprint(long heapMiB, long threads, long files) {
    /** The journal's tail and the buffers that grow with bursts come and go within this. */
    private static final Footprint SLACK = new Footprint(40, 6, 8);

    static Footprint of(Jvm jvm) throws IOException {
        return new Footprint(jvm.liveBytes() >> 20, jvm.lastingThreads(), jvm.openFiles());
    }

    /** Returns the median of each figure. */
    static Footprint typical(List<Footprint> samples) {
        return new Footprint(
                median(samples, Footprint::heapMiB),
                median(samples, Footprint::threads),
                median(samples, Footprint::files));
    }

    boolean hasGrownFrom(Footprint earlier) {
        return heapMiB > earlier.heapMiB + SLACK.heapMiB
                || threads > earlier.threads + SLACK.threads
                || files > earlier.files + SLACK.files;
    }

    private static long median(List<Footprint> samples, ToLongFunction<Footprint> figure) {
        return samples.stream().mapToLong(figure).sorted().toArray()[samples.size() / 2];
    }
}
