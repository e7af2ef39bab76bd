package dev.relay.benchmarks;

import dev.relay.harness.Distribution;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The set-ups that are measured against each other. */
final class Races {
    private Races() {}

    private interface Launch {
        Peer start(Path folder, int sinkPort) throws IOException;
    }

    static void peers(Bench bench, Rows rows, int rounds) throws Exception {
        List<Runner> runners = contenders(bench);
        new Race(runners, rows).flood(rounds, "the fastest peer", runners.subList(3, 5));
    }

    static void latency(Bench bench, Rows rows, int rounds) throws Exception {
        List<Runner> runners = new ArrayList<>(contenders(bench));
        runners.add(peer("A bare copy, synced", bench, (folder, port) -> Peer.bareCopy(folder, port, true)));
        runners.add(peer("A bare copy, not synced", bench, (folder, port) -> Peer.bareCopy(folder, port, false)));
        new Race(runners, rows).pace(rounds);
    }

    static void costs(Bench bench, Rows rows, int rounds) throws Exception {
        againstTheFirst(
                rows,
                rounds,
                List.of(
                        relay("The job, to Relay's own protocol", bench, Job.RULES, List.of(new ProtocolSink())),
                        relay(
                                "Without the message log",
                                bench,
                                Job.RULES,
                                List.of(new ProtocolSink()),
                                "ami.log.messages=false"),
                        relay("Without rules", bench, Job.PASS, List.of(new ProtocolSink())),
                        relay(
                                "With 200 more rules, for other types",
                                bench,
                                Job.MANY_RULES,
                                List.of(new ProtocolSink()))));
    }

    static void scale(Bench bench, Rows rows, int rounds) throws Exception {
        Runner one = relay("One publisher, one Center", bench, Job.RULES, List.of(new ProtocolSink()));
        ProtocolSink served = new ProtocolSink();
        ProtocolSink stuck = new ProtocolSink();
        stuck.stopReading();
        Distribution withStuck = bench.relay(
                Job.RULES,
                List.of(served, stuck),
                "ami.relay.journal.max.size=" + (rounds + Race.FLOODS_TO_WARM_UP + 1L) * rows.count * Rows.BYTES);
        againstTheFirst(
                rows,
                rounds,
                List.of(
                        one,
                        one.with("1,000 publishers", 1000),
                        relay(
                                "8 Centers, each with every row",
                                bench,
                                Job.RULES,
                                Stream.generate(ProtocolSink::new).limit(8).toList()),
                        new Runner(
                                "A second Center that is stuck",
                                new RelayContender(withStuck, Job.RULES),
                                List.of(served),
                                1)));
    }

    private static void againstTheFirst(Rows rows, int rounds, List<Runner> runners) throws Exception {
        new Race(runners, rows).flood(rounds, "the first", runners.subList(0, 1));
    }

    private static List<Runner> contenders(Bench bench) throws IOException, InterruptedException {
        return List.of(
                relay("Relay, to `ami://`", bench, Job.RULES, List.of(new LineSink())),
                relay("Relay, to its own protocol", bench, Job.RULES, List.of(new ProtocolSink())),
                relay(
                        "The same, not guaranteed",
                        bench,
                        Job.RULES,
                        List.of(new ProtocolSink()),
                        "ami.relay.guaranteed.messaging.enabled=false"),
                peer("Kafka with Java glue", bench, Peer::kafka),
                peer("Camel with Netty", bench, Peer::camel));
    }

    private static Runner peer(String name, Bench bench, Launch launch) throws IOException {
        LineSink sink = bench.closeLater(new LineSink());
        return new Runner(name, bench.closeLater(launch.start(bench.folder(), sink.port())), List.of(sink), 1);
    }

    private static Runner relay(String name, Bench bench, Job job, List<? extends Sink> sinks, String... settings)
            throws IOException, InterruptedException {
        return new Runner(name, new RelayContender(bench.relay(job, sinks, settings), job), sinks, 1);
    }
}
