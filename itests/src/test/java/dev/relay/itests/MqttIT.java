package dev.relay.itests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.relay.client.center.CenterServer;
import dev.relay.harness.Distribution;
import java.nio.file.Files;
import java.time.Duration;
import java.util.BitSet;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(300)
class MqttIT extends PackagedTest {
    /** The publisher's rows go out in one version of the protocol, and come back in both. */
    @Test
    void everyRowComesBackAtLeastOnceAcrossARestartOfTheBrokerAndACrash() throws Exception {
        Mosquitto broker = closeLater(new Mosquitto(root.resolve("broker")));
        CountingCenter direct = closeLater(new CountingCenter());
        Map<String, BitSet> back = Map.of("Back3", new BitSet(), "Back5", new BitSet());
        CenterServer looped = closeLater(CenterServer.onPort(0).start(delivery -> {
            synchronized (back) {
                delivery.events().forEach(event -> back.get(event.type()).set(Integer.parseInt(event.id())));
            }
        }));
        Distribution relay = unpack("relay")
                .configure(
                        GUARANTEED,
                        "ami.centers=m,c=" + direct.address() + ",back=127.0.0.1:" + looped.port(),
                        broker.center("m", "id.field=id"));
        Files.writeString(
                relay.home().resolve("etc/relay.feedhandlers"),
                broker.feed("v3", "version = 3.1.1", "topics = Row", "type = Back3", "id.field = id")
                        + broker.feed("v5", "topics = Row", "type = Back5", "id.field = id"));
        Files.writeString(
                relay.home().resolve("etc/relay.routes"), "out;1;*;Row;;true;c,m;BREAK;\nback;2;*;*;;true;back;;");
        relay.start().shell("feature:install relay-mqtt");
        await().until(() -> relay.shell("relay:feeds").split("RUNNING", -1).length == 4);
        Flow flow = closeLater(new Flow(relay.port()));

        direct.awaitMore("Row");
        relay.shell("feature:uninstall relay-mqtt", "feature:install relay-mqtt");
        assertThat(direct.connections).hasValue(1);
        assertThat(flow.connections).hasValue(1);
        awaitBack(back, direct.count("Row") / 10);
        broker.close();
        broker.start();
        await().until(() -> relay.shell("relay:status").split(" CONNECTED| RUNNING", -1).length == 7);
        relay.kill();
        relay.start();
        direct.awaitMore("Row");
        flow.close();

        awaitBack(back, flow.acknowledged);
        assertThat(relay.log()).doesNotContain("hunter22");
    }

    private static void awaitBack(Map<String, BitSet> back, long rows) {
        await().atMost(Duration.ofMinutes(2)).untilAsserted(() -> {
            synchronized (back) {
                back.forEach((type, ids) ->
                        assertThat((long) ids.nextClearBit(1)).as(type).isGreaterThan(rows));
            }
        });
    }
}
