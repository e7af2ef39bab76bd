package dev.relay.itests;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(300)
class BrokersIT extends PackagedTest {
    @Test
    void mqttLosesNothingInEitherVersion() throws Exception {
        Mosquitto broker = closeLater(new Mosquitto(root.resolve("broker")));
        Loop loop = closeLater(new Loop(
                unpack("relay"),
                broker.center("out", "id.field=id"),
                Map.of(
                        "Back3",
                        broker.feed("v3", "version = 3.1.1", "topics = Row", "type = Back3", "id.field = id"),
                        "Back5",
                        broker.feed("v5", "topics = Row", "type = Back5", "id.field = id"))));

        loop.assertAtLeastOnce("relay-mqtt", () -> {
            broker.close();
            broker.start();
        });
    }

    @Test
    void jmsLosesNothing() throws Exception {
        ArtemisBroker broker = closeLater(new ArtemisBroker(root.resolve("broker")));
        Loop loop = closeLater(new Loop(
                unpack("relay"),
                broker.center("out") + "\nami.center.out.queue={type}",
                Map.of("Back", broker.feed("back", "queue = Row", "type = Back"))));

        loop.assertAtLeastOnce("relay-jms", () -> {
            broker.close();
            broker.start();
        });
    }
}
