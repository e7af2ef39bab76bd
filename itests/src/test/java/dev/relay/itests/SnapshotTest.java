package dev.relay.itests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.relay.api.event.Event;
import dev.relay.client.center.Snapshot;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SnapshotTest extends WiredTest {
    private static final String TYPES = "ami.relay.snapshot.types=Px, Row";

    private AskingCenter center;

    @BeforeEach
    void start() throws IOException {
        center = askingCenter();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void eachCenterGetsTheMergedRowsThatWereRoutedToItAlsoAfterARestart(boolean guaranteed) throws Exception {
        AskingCenter other = askingCenter();
        WiredRelay relay = relay("relay")
                .write("relay.routes", "own;1;*;*;to String nonull;to == \"c\";c;BREAK;", "all;2;*;*;;true;*;;")
                .configure(
                        TYPES,
                        guaranteed ? GUARANTEED : "",
                        "ami.centers=c=" + center.address() + ",o=" + other.address())
                .start();
        send(
                relay,
                "O|T=\"Px\"|I=\"a\"|x=1|y=2",
                "O|T=\"Px\"|I=\"a\"|y=null|z=3",
                "O|T=\"Px\"|I=\"a\"|x=9|to=\"c\"",
                "O|T=\"Px\"|I=\"a\"|z=4",
                "O|T=\"Px\"|I=\"gone\"",
                "D|T=\"Px\"|I=\"gone\"",
                "O|T=\"Px\"|I=\"old\"|E=5",
                "O|T=\"Px\"|I=\"b\"|E=9000000000000L",
                "D|T=\"Px\"|I=\"b\"|to=\"c\"",
                "O|T=\"Px\"|to=\"c\"",
                "O|T=\"Other\"|I=\"a\"",
                "C|I=\"halt\"");
        await().until(() -> center.relay().commands().size() == 1);
        assertThat(center.relay().snapshot().get().commands()).hasSize(1);

        for (int round = 0; round < 2; round++) {
            Event a = Event.upsert("Px", "a").with("x", 1).with("y", null).with("z", 4);
            assertThat(snapshot(center).rows())
                    .containsExactly(
                            a.with("x", 9).with("to", "c"),
                            Event.upsert("Px", null).with("to", "c"));
            assertThat(snapshot(other).rows())
                    .containsExactly(a, Event.upsert("Px", "b").expiringAt(9_000_000_000_000L));
            relay.restart();
        }
    }

    @Test
    void underLoadItHoldsExactlyWhatCameBeforeIt() throws Exception {
        WiredRelay relay = startRelay(TYPES, GUARANTEED, "ami.centers=c=" + center.address());
        closeLater(new Flow(relay.port));
        for (int round = 1; round <= 10; round++) {
            center.awaitEvents(center.events().size() + 1);
            center.relay().snapshot().get();
        }

        int events = 0;
        for (Object item : List.copyOf(center.stream)) {
            if (item instanceof Snapshot snapshot) {
                assertThat(snapshot.rows()).extracting(Event::id).isEqualTo(RecordingCenter.ids(1, events));
            } else {
                assertThat(((Event) item).id()).isEqualTo(Integer.toString(++events));
            }
        }
    }

    @Test
    void itOutlivesTheJournalsRetentionAndHoldsNoFeedUp() throws Exception {
        WiredRelay relay =
                startRelay(TYPES, GUARANTEED, "ami.relay.journal.max.size=256KiB", "ami.centers=c=" + center.address());
        logIn(relay).publish(1, 5000, 100);
        assertThat(relay.admin().journal().first()).isGreaterThan(1);

        relay.restart();

        assertThat(snapshot(center).size()).isEqualTo(5000);
        assertThat(relay.admin().centers()).hasSize(1);
    }

    @Test
    void pastItsCapItIsRefusedUntilThatIsRaised() throws Exception {
        String centers = "ami.centers=c=" + center.address();
        WiredRelay relay = startRelay(TYPES, GUARANTEED, centers, "ami.relay.snapshot.max.size=64KiB");
        logIn(relay).publish(1, 5000);
        center.awaitEvents(5000);

        assertThatThrownBy(center.relay().snapshot()::get).hasMessageContaining("past ami.relay.snapshot.max.size");
        relay.awaitProblem("ERROR: the snapshot's rows are past");
        relay.configure(TYPES, GUARANTEED, centers);
        assertThat(snapshot(center).size()).isEqualTo(5000);
    }

    @Test
    void aTypeThatIsListedLaterIsMadeFromTheJournal() throws Exception {
        String centers = "ami.centers=c=" + center.address();
        WiredRelay relay = startRelay("ami.relay.snapshot.types=Px", centers);
        logIn(relay).publish(1, 10);
        send(relay, "O|T=\"Px\"|x=1");
        await().until(() -> snapshot(center).size() == 1);

        relay.configure(TYPES, centers);

        assertThat(await().until(() -> snapshot(center), taken -> taken.types().size() == 2)
                        .size())
                .isEqualTo(11);
    }

    @Test
    void aDamagedFileIsAnErrorUntilAnAdminAcceptsIt() throws Exception {
        WiredRelay relay =
                startRelay(TYPES, GUARANTEED, "ami.relay.journal.max.size=256KiB", "ami.centers=c=" + center.address());
        logIn(relay).publish(1, 5000, 100);
        relay.close();
        Path file = relay.home.resolve("persist/snapshot.recovery");
        Files.write(file, Arrays.copyOf(Files.readAllBytes(file), 100_000));

        relay.start().awaitProblem("snapshot.recovery is damaged");
        await().untilAsserted(
                        () -> assertThatThrownBy(center.relay().snapshot()::get).hasMessageContaining("may lack rows"));
        relay.admin().dismissProblems();
        assertThat(snapshot(center).size()).isBetween(1L, 4999L);
    }

    /** Asks until a connection gives one. */
    private static Snapshot snapshot(AskingCenter of) {
        return await().ignoreExceptions().until(() -> of.relay().snapshot().get(), Objects::nonNull);
    }

    private void send(WiredRelay relay, String... lines) throws IOException {
        Publisher publisher = logIn(relay);
        for (String line : lines) {
            assertThat(publisher.ask(line)).contains("S=0");
        }
    }
}
