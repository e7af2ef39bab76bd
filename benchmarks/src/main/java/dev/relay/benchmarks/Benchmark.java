package dev.relay.benchmarks;

import dev.relay.harness.Distribution;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Runs each set-up in turn, round after round, so that the machine's moods fall on all alike, and prints medians. */
public final class Benchmark {
    private static final int WARM_UP_ROUNDS = 2;
    private static final int IDLE_SECONDS = 10;

    private final Path archive;
    private final Path work;
    private final List<Subject> subjects = new ArrayList<>();

    private Benchmark(Path archive, Path work) {
        this.archive = archive;
        this.work = work;
    }

    /** Takes the archive, a work folder, and optionally the number of rounds and of rows in each. */
    public static void main(String[] arguments) throws Exception {
        int rounds = arguments.length > 2 ? Integer.parseInt(arguments[2]) : 9;
        int rows = arguments.length > 3 ? Integer.parseInt(arguments[3]) : 3_000_000;
        if (rounds < 1 || rounds > 100 || rows < 1000 || rows > 10_000_000) {
            throw new IllegalArgumentException("give 1 to 100 rounds, and 1,000 to 10,000,000 rows");
        }
        Benchmark benchmark = new Benchmark(Path.of(arguments[0]), Path.of(arguments[1]));
        try {
            benchmark.setUp();
            benchmark.measure(rounds, new Rows(rows));
            benchmark.report(rounds, rows);
            Samples pause = UpgradePause.measure(benchmark.unpack());
            System.out.printf(
                    Locale.ROOT,
                    "%nPause of a feed while its plugin is upgraded: median %.0f ms, longest %.0f ms%n",
                    pause.median(),
                    pause.max());
            benchmark.deleteWork();
            LoadRate.measure(benchmark.unpack());
        } finally {
            for (Subject subject : benchmark.subjects) {
                subject.close();
            }
            benchmark.deleteWork();
        }
    }

    private void setUp() throws IOException, InterruptedException {
        deleteWork();
        subjects.add(new Subject("guaranteed, Center protocol", unpack(), true, Job.PASS, new ProtocolSink()));
        subjects.add(new Subject(
                "the same, without the message log",
                unpack(),
                true,
                Job.PASS,
                new ProtocolSink(),
                "ami.log.messages=false"));
        subjects.add(new Subject("the first, with rules", unpack(), true, Job.RULES, new ProtocolSink()));
        subjects.add(new Subject("the first, with 200 more rules", unpack(), true, Job.MANY_RULES, new ProtocolSink()));
        subjects.add(new Subject("not guaranteed, Center protocol", unpack(), false, Job.PASS, new ProtocolSink()));
        subjects.add(new Subject("guaranteed, ami://", unpack(), true, Job.PASS, new LineSink()));
    }

    private Distribution unpack() throws IOException, InterruptedException {
        return Distribution.unpack(archive, work.resolve("relay-" + subjects.size()));
    }

    private void measure(int rounds, Rows rows) throws Exception {
        for (int round = 1 - WARM_UP_ROUNDS; round <= rounds; round++) {
            System.err.println(round < 1 ? "Warming up" : "Round " + round + " of " + rounds);
            // Floods follow each other closely, in an order that turns, so that their ratios mean something.
            List<Subject> turn = new ArrayList<>(subjects);
            Collections.rotate(turn, round);
            for (Subject subject : turn) {
                subject.flood(rows);
            }
            for (Subject subject : subjects) {
                subject.ratio.add(subject.lastRate / subjects.get(0).lastRate);
                if (round % 3 == 0 || round == 1) {
                    subject.pace(rows);
                }
            }
            if (round == 0) {
                subjects.forEach(Subject::forgetSamples);
            }
        }
        System.err.println("Idling");
        for (int spell = 0; spell < 3; spell++) {
            List<Duration> before = subjects.stream().map(Subject::cpuTime).toList();
            TimeUnit.SECONDS.sleep(IDLE_SECONDS);
            for (int i = 0; i < subjects.size(); i++) {
                subjects.get(i)
                        .idlePercent
                        .add(subjects.get(i).cpuTime().minus(before.get(i)).toMillis() / 10.0 / IDLE_SECONDS);
            }
        }
        for (Subject subject : subjects) {
            subject.stop();
        }
    }

    private void report(int rounds, int rows) {
        System.out.printf(
                Locale.ROOT,
                "%nMedians of %d rounds of %,d rows; %d cores, Java %s, 512 MB heap. Latency is at 100,000 rows/s.%n%n",
                rounds,
                rows,
                Runtime.getRuntime().availableProcessors(),
                System.getProperty("java.version"));
        System.out.println(
                "| Set-up | Rows/s | Slowest to fastest | Against the first | CPU s per million rows | p50 ms | p99 ms | Idle CPU |");
        System.out.println("|---|---|---|---|---|---|---|---|");
        for (Subject subject : subjects) {
            Samples rate = subject.rowsPerSecond;
            System.out.printf(
                    Locale.ROOT,
                    "| %s | %,.0fk | %,.0fk to %,.0fk | %.2f | %.2f | %.2f | %.2f | %.1f%% |%n",
                    subject.name,
                    rate.median() / 1e3,
                    rate.min() / 1e3,
                    rate.max() / 1e3,
                    subject.ratio.median(),
                    subject.cpuPerMillion.median(),
                    subject.medianLatencyMs.median(),
                    subject.p99LatencyMs.median(),
                    subject.idlePercent.median());
        }
    }

    private void deleteWork() throws IOException {
        if (Files.exists(work)) {
            try (Stream<Path> files = Files.walk(work)) {
                for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(file);
                }
            }
        }
    }
}
