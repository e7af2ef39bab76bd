package dev.relay.itests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.relay.api.command.CommandDefinition;
import dev.relay.api.command.CommandResponse;
import dev.relay.api.event.EnumValue;
import dev.relay.api.event.Event;
import dev.relay.client.publisher.RelayPublisher;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;

class JavaClientTest extends WiredTest {
    @Test
    void everyValueArrivesAndARefusedRowIsReportedOnce() throws Exception {
        AskingCenter center = askingCenter();
        RelayPublisher publisher =
                closeLater(to(startRelay("ami.centers=c=" + center.address(), "ami.port.max.line.size=1KiB"))
                        .connect());
        Event awkward = Event.upsert("T|", "a\n")
                .expiringAt(5)
                .with("T", new BigDecimal("1.50"))
                .with("a b", null)
                .with("t", Instant.ofEpochSecond(1, 1))
                .with("e", new EnumValue("'"));

        publisher.publish(awkward);
        long refused = publisher.publish(Event.upsert("T", null).with("s", "x".repeat(2000)));
        publisher.publish(Event.delete("T", "a"));

        assertThatThrownBy(publisher::flush).hasMessageStartingWith("row " + refused + " was refused");
        publisher.flush();
        assertThat(center.awaitEvents(2)).containsExactly(awkward, Event.delete("T", "a"));
    }

    @Test
    void whileTheRelayIsAwayItHoldsTheProgramBackAndThenGoesOn() throws Exception {
        AskingCenter center = askingCenter();
        WiredRelay relay = startRelay(GUARANTEED, "ami.centers=c=" + center.address());
        RelayPublisher publisher = closeLater(to(relay).stream("s")
                .maxPendingBytes(1)
                .timeout(Duration.ofSeconds(2))
                .connect());
        publisher.define(
                CommandDefinition.of("echo", "Echo"), call -> new CommandResponse(3, call.user(), call.arguments()));
        relay.close();

        publisher.publish(Event.upsert("T", "1"));
        assertThatThrownBy(() -> publisher.publish(Event.upsert("T", "2")))
                .hasMessageContaining("waited 2000 ms for the relay");

        relay.start();
        assertThat(center.awaitEvents(1)).containsExactly(Event.upsert("T", "1"));
        await().until(() -> center.relay().commands().size() == 1);
        assertThat(center.relay().call("echo", "ann", Map.of("a b", 1.5)).get())
                .isEqualTo(new CommandResponse(3, "ann", Map.of("a b", 1.5)));
        publisher.close();
        assertThat(closeLater(to(relay).stream("s").connect()).resumedAfter()).isEqualTo(1);
    }

    @Test
    void aRelayThatHasLostConfirmedRowsIsReported() throws Exception {
        WiredRelay relay = startRelay();
        RelayPublisher publisher = closeLater(to(relay).connect());
        publisher.publish(Event.upsert("T", "1"));
        publisher.flush();

        relay.close();
        relay.configure("ami.relay.persist.dir=other").start();
        publisher.publish(Event.upsert("T", "2"));

        assertThatThrownBy(publisher::flush).hasMessageContaining("no longer knows of rows 1 to 1");
    }

    private static RelayPublisher.Builder to(WiredRelay relay) {
        return RelayPublisher.to("127.0.0.1", relay.port, "app");
    }
}
