package dev.relay.benchmarks;

import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/** Runs the parts that are asked for, or all, and prints their figures as Markdown. */
public final class Benchmark {
    private static final List<String> PARTS =
            List.of("latency", "peers", "costs", "scale", "restart", "upgrade", "load");

    private Benchmark() {}

    /** Takes the archive, a work folder, and then any of the parts, {@code rounds=N} and {@code rows=N}. */
    public static void main(String[] arguments) throws Exception {
        List<String> words = List.of(arguments).subList(2, arguments.length);
        int rounds = number(words, "rounds=", 7);
        int count = number(words, "rows=", 3_000_000);
        if (!words.stream().allMatch(word -> PARTS.contains(word) || word.matches("(rounds|rows)=\\d{1,9}"))
                || rounds < 1
                || rounds > 100
                || count < 300_000
                || count > 3_000_000
                || count % 100_000 != 0) {
            System.err.println(
                    "Give any of " + PARTS + ", rounds=1 to 100, and rows=300000 to 3000000 in steps of 100000");
            System.exit(2);
        }
        Rows rows = new Rows(count);
        System.out.printf(
                Locale.ROOT,
                "Medians of %d rounds of %,d rows; %d cores, Java %s%n",
                rounds,
                count,
                Runtime.getRuntime().availableProcessors(),
                System.getProperty("java.version"));
        for (String part : words.stream().anyMatch(PARTS::contains)
                ? words.stream().filter(PARTS::contains).toList()
                : PARTS) {
            System.out.println();
            try (Bench bench = new Bench(Path.of(arguments[0]), Path.of(arguments[1]))) {
                switch (part) {
                    case "latency" -> Races.latency(bench, rows, rounds);
                    case "peers" -> Races.peers(bench, rows, rounds);
                    case "costs" -> Races.costs(bench, rows, rounds);
                    case "scale" -> Races.scale(bench, rows, rounds);
                    case "restart" -> RestartTime.measure(bench, rows);
                    case "upgrade" -> UpgradePause.measure(bench.unpack());
                    default -> LoadRate.measure(bench.unpack());
                }
            }
        }
    }

    private static int number(List<String> words, String key, int otherwise) {
        return words.stream()
                .filter(word -> word.matches(key + "\\d{1,9}"))
                .mapToInt(word -> Integer.parseInt(word.substring(key.length())))
                .findFirst()
                .orElse(otherwise);
    }
}
