package dev.relay.benchmarks;

import static java.util.Objects.requireNonNullElse;

import dev.relay.harness.Distribution;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/** One relay under test, with its Center and its measurements. */
final class Subject implements AutoCloseable {
    private static final int PACED_ROWS_PER_SECOND = 100_000;
    private static final long PACED_INTERVAL_NS = 1_000_000_000 / PACED_ROWS_PER_SECOND;

    final String name;
    final Samples rowsPerSecond = new Samples();
    /** Its rate over the first subject's, in the same round. */
    final Samples ratio = new Samples();

    double lastRate;
    final Samples cpuPerMillion = new Samples();
    final Samples medianLatencyMs = new Samples();
    final Samples p99LatencyMs = new Samples();
    final Samples idlePercent = new Samples();

    private final Job job;
    private final Sink sink;
    private final Distribution relay;

    Subject(String name, Distribution relay, boolean guaranteed, Job job, Sink sink, String... settings)
            throws IOException {
        this.job = job;
        job.writeTo(relay.home().resolve("etc"));
        this.name = name;
        this.sink = sink;
        this.relay = relay;
        relay.configure(
                "ami.centers=sink=" + sink.address(),
                "ami.relay.guaranteed.messaging.enabled=" + guaranteed,
                "ami.relay.journal.max.size=1GiB",
                "ami.log.messages.max.files=2",
                "ami.port.wait.for.center=true",
                String.join("\n", settings));
        relay.javaOptions("-Xmx512m " + requireNonNullElse(System.getenv("RELAY_JAVA_OPTS"), ""))
                .start();
    }

    /** Sends as fast as the relay takes rows, and stops the clock when all are answered and at the Center. */
    void flood(Rows rows) throws Exception {
        Arrivals arrivals = expect(rows.count);
        try (Feeder feeder = new Feeder(relay.port(), rows.count)) {
            Duration cpu = relay.cpuTime();
            long startNs = System.nanoTime();
            feeder.send(rows, 0, rows.count);
            long endNs = Math.max(arrivals.awaitLast(), feeder.awaitReplies());
            lastRate = rows.count * 1e9 / (endNs - startNs);
            rowsPerSecond.add(lastRate);
            cpuPerMillion.add(relay.cpuTime().minus(cpu).toNanos() / 1e3 / rows.count);
        }
    }

    /** Sends on a fixed schedule, and measures each row from when it was due, so that a stall cannot hide. */
    void pace(Rows rows) throws Exception {
        int count = Math.min(rows.count, 3 * PACED_ROWS_PER_SECOND);
        Arrivals arrivals = expect(count);
        try (Feeder feeder = new Feeder(relay.port(), count)) {
            long startNs = System.nanoTime() + 100_000_000;
            for (int sent = 0; sent < count; LockSupport.parkNanos(20_000)) {
                int due = (int) Math.min(count, (System.nanoTime() - startNs) / PACED_INTERVAL_NS);
                if (due > sent) {
                    feeder.send(rows, sent, due);
                    sent = due;
                }
            }
            arrivals.awaitLast();
            feeder.awaitReplies();
            long[] latenciesNs = IntStream.range(0, count)
                    .filter(arrivals::isExpected)
                    .mapToLong(row -> arrivals.timesNs[row] - startNs - (row + 1) * PACED_INTERVAL_NS)
                    .sorted()
                    .toArray();
            medianLatencyMs.add(latenciesNs[latenciesNs.length / 2] / 1e6);
            p99LatencyMs.add(latenciesNs[latenciesNs.length / 100 * 99] / 1e6);
        }
    }

    Duration cpuTime() {
        return relay.cpuTime();
    }

    void forgetSamples() {
        List.of(rowsPerSecond, ratio, cpuPerMillion, medianLatencyMs, p99LatencyMs)
                .forEach(Samples::clear);
    }

    /** Stops the relay in order, so that a flight recording is written. */
    void stop() throws IOException, InterruptedException {
        sink.close();
        relay.stop();
    }

    @Override
    public void close() throws IOException {
        sink.close();
        relay.close();
    }

    private Arrivals expect(int rows) {
        Arrivals arrivals = new Arrivals(rows, job != Job.PASS);
        sink.arrivals = arrivals;
        // Neither what earlier runs left to be written nor the benchmark's own garbage must fall on this run.
        Disk.settle();
        System.gc();
        return arrivals;
    }
}
