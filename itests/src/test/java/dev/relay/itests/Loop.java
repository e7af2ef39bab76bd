package dev.relay.itests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.relay.client.center.CenterServer;
import dev.relay.client.center.Delivery;
import dev.relay.harness.Distribution;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;

/** The packaged relay with a publisher whose rows go out to a broker, and come back as other types. */
final class Loop implements AutoCloseable {
    private final CountingCenter direct = new CountingCenter();
    private final Map<String, BitSet> back = new HashMap<>();
    private final CenterServer looped = CenterServer.onPort(0).start(this::receive);
    private final Distribution relay;

    /** Takes the keys of the Center {@code out}, and a feed's section for each type that comes back. */
    Loop(Distribution relay, String center, Map<String, String> feeds) throws IOException {
        this.relay = relay;
        feeds.keySet().forEach(type -> back.put(type, new BitSet()));
        relay.configure(
                WiredTest.GUARANTEED,
                "ami.centers=out,c=" + direct.address() + ",back=127.0.0.1:" + looped.port(),
                center);
        Files.writeString(relay.home().resolve("etc/relay.feedhandlers"), String.join("", feeds.values()));
        Files.writeString(
                relay.home().resolve("etc/relay.routes"), "out;1;*;Row;;true;c,out;BREAK;\nback;2;*;*;;true;back;;");
    }

    /** Checks that every row comes back, while the feature is reinstalled, the broker restarted and the relay killed. */
    void assertAtLeastOnce(String feature, AutoCloseable restartBroker) throws Exception {
        relay.start().shell("feature:install " + feature);
        awaitAllUp();
        long acknowledged;
        try (Flow flow = new Flow(relay.port(), Loop::pacedRow)) {
            direct.awaitMore("Row");
            relay.shell("feature:uninstall " + feature, "feature:install " + feature);
            assertThat(direct.connections).hasValue(1);
            assertThat(flow.connections).hasValue(1);
            awaitBack(direct.count("Row") / 10);
            restartBroker.close();
            awaitAllUp();
            relay.kill();
            relay.start();
            direct.awaitMore("Row");
            acknowledged = flow.acknowledged;
        }
        awaitBack(acknowledged);
        assertThat(relay.log()).doesNotContain("hunter22");
    }

    @Override
    public void close() {
        looped.close();
        direct.close();
    }

    /** A broker confirms each message, so an unpaced publisher would leave it minutes of work. */
    private static String pacedRow(long n) {
        LockSupport.parkNanos(500_000);
        return Publisher.rows(n, n, 10);
    }

    private synchronized void receive(Delivery delivery) {
        delivery.events().forEach(event -> back.get(event.type()).set(Integer.parseInt(event.id())));
    }

    private void awaitAllUp() {
        int centersAndSocket = 4;
        await().untilAsserted(() -> assertThat(relay.shell("relay:status").split(" CONNECTED| RUNNING", -1))
                .hasSize(1 + centersAndSocket + back.size()));
    }

    private void awaitBack(long rows) {
        await().atMost(Duration.ofMinutes(2)).untilAsserted(() -> assertBack(rows));
    }

    private synchronized void assertBack(long rows) {
        back.forEach(
                (type, ids) -> assertThat((long) ids.nextClearBit(1)).as(type).isGreaterThan(rows));
    }
}
