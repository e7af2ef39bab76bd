package dev.relay.benchmarks;

import dev.relay.harness.Distribution;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;

/** The set-ups that are measured against each other. */
final class Races {
    private Races() {}

    static void peers(Bench bench, Rows rows, int rounds) throws Exception {
        LineSink fromKafka = bench.closeLater(new LineSink());
        LineSink fromCamel = bench.closeLater(new LineSink());
        List<Runner> runners = List.of(
                relay("Relay, to `ami://`", bench, Job.RULES, List.of(new LineSink())),
                relay("Relay, to its own protocol", bench, Job.RULES, List.of(new ProtocolSink())),
                relay(
                        "Relay, not guaranteed, to `ami://`",
                        bench,
                        Job.RULES,
                        List.of(new LineSink()),
                        "ami.relay.guaranteed.messaging.enabled=false"),
                new Runner(
                        "Kafka with Java glue",
                        bench.closeLater(Peer.kafka(bench.folder(), fromKafka.port())),
                        List.of(fromKafka),
                        1),
                new Runner(
                        "Camel with Netty",
                        bench.closeLater(Peer.camel(bench.folder(), fromCamel.port())),
                        List.of(fromCamel),
                        1));
        Race race = new Race(runners, rows);
        race.flood(rounds);
        race.pace(rounds);
        race.report("the fastest peer", runners.subList(3, 5));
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
                "ami.relay.journal.max.size=" + (rounds + 3L) * rows.count * Rows.BYTES);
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
        Race race = new Race(runners, rows);
        race.flood(rounds);
        race.report("the first", runners.subList(0, 1));
    }

    private static Runner relay(String name, Bench bench, Job job, List<? extends Sink> sinks, String... settings)
            throws IOException, InterruptedException {
        return new Runner(name, new RelayContender(bench.relay(job, sinks, settings), job), sinks, 1);
    }
}
