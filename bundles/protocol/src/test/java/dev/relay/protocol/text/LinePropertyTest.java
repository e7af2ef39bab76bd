package dev.relay.protocol.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.relay.api.event.Batch;
import dev.relay.api.event.Event;
import dev.relay.api.event.EventReader;
import dev.relay.protocol.RandomEvents;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Semaphore;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class LinePropertyTest {
    private final Parsing parsing = new Parsing();
    private final LineWriter writer = new LineWriter();

    @Test
    void everyEventSurvivesBeingWrittenAndParsed() throws LineException {
        Random random = new Random(3);
        for (int i = 0; i < 30_000; i++) {
            Event event = RandomEvents.event(random);
            String line = lineOf(event);
            assertThat(line).doesNotContain("\n", "\r");
            assertThat(parsing.event(line)).as(line).isEqualTo(event);
        }
    }

    @Test
    void decimalsParseToWhatTheJdkGives() throws LineException {
        Random random = new Random(4);
        for (int i = 0; i < 50_000; i++) {
            String text = BigDecimal.valueOf(random.nextLong() >> random.nextInt(64), random.nextInt(40) - 12)
                    .toString();
            assertThat(parsing.value(text + "D")).as(text).isEqualTo(Double.parseDouble(text));
            assertThat(parsing.value(text + "F")).as(text).isEqualTo(Float.parseFloat(text));
        }
    }

    @Test
    void aMangledLineIsRefusedOrIsAnEventThatCanBeWrittenAgain() throws LineException {
        Random random = new Random(5);
        int refused = 0;
        for (int i = 0; i < 50_000; i++) {
            Event event;
            try {
                event = parsing.event(
                        RandomEvents.mangle(lineOf(RandomEvents.event(random)).getBytes(UTF_8), random));
            } catch (LineException e) {
                assertThat(e.getMessage()).startsWith("column ");
                refused++;
                continue;
            }
            if (event != null) {
                assertThat(parsing.event(lineOf(event))).isEqualTo(event);
            }
        }
        assertThat(refused).isGreaterThan(10_000);
    }

    @Test
    void linesAreTheSameHoweverTheBytesAreSplit() {
        Random random = new Random(6);
        for (int i = 0; i < 2000; i++) {
            List<String> lines =
                    RandomEvents.events(random).stream().map(this::lineOf).toList();
            String end = List.of("\n", "\r\n", "\n\r").get(random.nextInt(3));
            byte[] bytes = lines.stream()
                    .map(line -> line + end)
                    .collect(Collectors.joining())
                    .getBytes(UTF_8);
            Collected collected = new Collected(random);
            LineSplitter splitter = new LineSplitter(100);
            for (int at = 0; at < bytes.length; ) {
                at = splitter.split(bytes, at, Math.min(bytes.length, at + 1 + random.nextInt(150)), collected);
            }
            assertThat(collected.lines)
                    .isEqualTo(lines.stream()
                            .map(line -> line.getBytes(UTF_8).length > 100 ? "skipped" : line)
                            .toList());
        }
    }

    @Test
    void longLinesShareABudgetThatTheyGiveBack() {
        Semaphore budget = new Semaphore(10_000);
        Collected collected = new Collected(new Random(7));
        LineSplitter first = new LineSplitter(1 << 20, budget);
        LineSplitter second = new LineSplitter(1 << 20, budget);
        byte[] bytes = ("x".repeat(12_000) + "\n").getBytes(UTF_8);

        first.split(bytes, 0, 12_000, collected);
        second.split(bytes, 0, 12_000, collected);
        second.split(bytes, 12_000, 12_001, collected);
        first.split(bytes, 12_000, 12_001, collected);

        assertThat(collected.lines).containsExactly("skipped", "x".repeat(12_000));
        assertThat(budget.availablePermits()).isEqualTo(10_000);
    }

    private String lineOf(Event event) {
        EventReader reader = new EventReader().reset(Batch.of("", List.of(event)));
        reader.next();
        return writer.toLine(reader);
    }

    private static final class Collected implements LineSplitter.Lines {
        final List<String> lines = new ArrayList<>();
        private final Random pauses;

        Collected(Random pauses) {
            this.pauses = pauses;
        }

        @Override
        public boolean line(byte[] bytes, int from, int to) {
            lines.add(new String(bytes, from, to - from, UTF_8));
            return pauses.nextBoolean();
        }

        @Override
        public boolean skipped(byte[] start, String reason) {
            lines.add("skipped");
            return pauses.nextBoolean();
        }
    }
}
