package dev.relay.benchmarks;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** Runs set-ups in turn, round after round, so that the machine's moods fall on all alike. */
record Race(List<Runner> runners, Rows rows) {
    private static final int WARM_UP_ROUNDS = 2;

    void flood(int rounds) throws Exception {
        inTurn("Flooding", rounds, Runner::flood);
    }

    void pace(int rounds) throws Exception {
        inTurn("Pacing", rounds, Runner::pace);
    }

    /** Prints medians. A ratio is the median of each round's, against whichever of the references was fastest in it. */
    void report(String against, List<Runner> references) {
        boolean paced = !runners.get(0).p99Ms.isEmpty();
        System.out.println("| Set-up | Rows/s | Slowest to fastest | Against " + against
                + " | CPU s per million rows | Bytes allocated per row |"
                + (paced ? " p50 ms | p99 ms | Worst round's p99 |" : ""));
        System.out.println("|---".repeat(paced ? 9 : 6) + "|");
        for (Runner runner : runners) {
            Samples ratios = new Samples();
            IntStream.range(0, runner.rates.size())
                    .forEach(round -> ratios.add(runner.rates.get(round)
                            / references.stream()
                                    .mapToDouble(other -> other.rates.get(round))
                                    .max()
                                    .orElseThrow()));
            System.out.printf(
                    Locale.ROOT,
                    "| %s | %,.0fk | %,.0fk to %,.0fk | %.2f | %.2f | %,.0f |",
                    runner.name,
                    runner.rates.median() / 1e3,
                    runner.rates.min() / 1e3,
                    runner.rates.max() / 1e3,
                    ratios.median(),
                    runner.cpuPerMillion.median(),
                    runner.allocatedPerRow.median());
            System.out.println(
                    paced
                            ? String.format(
                                    Locale.ROOT,
                                    " %.2f | %.2f | %.1f |",
                                    runner.p50Ms.median(),
                                    runner.p99Ms.median(),
                                    runner.p99Ms.max())
                            : "");
        }
    }

    private interface Run {
        void on(Runner runner, Rows rows, boolean counts) throws Exception;
    }

    private void inTurn(String doing, int rounds, Run run) throws Exception {
        for (int round = 1 - WARM_UP_ROUNDS; round <= rounds; round++) {
            System.err.println(doing + (round < 1 ? ", to warm up" : ", round " + round + " of " + rounds));
            List<Runner> turn = new ArrayList<>(runners);
            Collections.rotate(turn, round);
            for (Runner runner : turn) {
                run.on(runner, rows, round > 0);
            }
        }
    }
}
