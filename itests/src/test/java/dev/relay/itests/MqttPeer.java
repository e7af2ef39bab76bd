package dev.relay.itests;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.eclipse.paho.mqttv5.client.IMqttToken;
import org.eclipse.paho.mqttv5.client.MqttCallback;
import org.eclipse.paho.mqttv5.client.MqttClient;
import org.eclipse.paho.mqttv5.client.MqttConnectionOptionsBuilder;
import org.eclipse.paho.mqttv5.client.MqttDisconnectResponse;
import org.eclipse.paho.mqttv5.client.persist.MemoryPersistence;
import org.eclipse.paho.mqttv5.common.MqttException;
import org.eclipse.paho.mqttv5.common.MqttMessage;
import org.eclipse.paho.mqttv5.common.packet.MqttProperties;
import org.eclipse.paho.mqttv5.common.packet.UserProperty;

/** An application at an MQTT broker, which keeps all that it sees there. Payloads are given a character for each byte. */
final class MqttPeer implements MqttCallback, AutoCloseable {
    record Seen(String topic, String payload, List<String> headers) {}

    final List<Seen> seen = Collections.synchronizedList(new ArrayList<>());
    private final MqttClient client;

    MqttPeer(Mosquitto broker, String... filters) throws MqttException {
        client = new MqttClient("tcp://127.0.0.1:" + broker.port, "", new MemoryPersistence());
        client.setCallback(this);
        client.setTimeToWait(10_000);
        client.connect(new MqttConnectionOptionsBuilder()
                .username("ann")
                .password("hunter22".getBytes(UTF_8))
                .build());
        for (String filter : filters) {
            client.subscribe(filter, 1);
        }
    }

    /** Returns once the broker has it. Takes headers as name=value. */
    void publish(String topic, String payload, String... headers) throws MqttException {
        MqttProperties properties = new MqttProperties();
        properties.setUserProperties(Stream.of(headers)
                .map(header -> new UserProperty(header.split("=")[0], header.split("=")[1]))
                .toList());
        while (true) {
            try {
                client.publish(topic, new MqttMessage(payload.getBytes(ISO_8859_1), 1, false, properties));
                return;
            } catch (MqttException e) {
                if (e.getReasonCode() != org.eclipse.paho.mqttv5.client.MqttClientException.REASON_CODE_MAX_INFLIGHT) {
                    throw e;
                }
            }
        }
    }

    /** Waits for so many messages, and returns all as topic=payload. */
    List<String> await(int count) {
        Awaitility.await().until(() -> seen.size() >= count);
        return List.copyOf(seen).stream()
                .map(each -> each.topic() + "=" + each.payload())
                .toList();
    }

    @Override
    public void messageArrived(String topic, MqttMessage message) {
        seen.add(new Seen(
                topic,
                new String(message.getPayload(), ISO_8859_1),
                message.getProperties().getUserProperties().stream()
                        .map(header -> header.getKey() + "=" + header.getValue())
                        .toList()));
    }

    @Override
    public void disconnected(MqttDisconnectResponse response) {}

    @Override
    public void mqttErrorOccurred(MqttException error) {}

    @Override
    public void deliveryComplete(IMqttToken token) {}

    @Override
    public void connectComplete(boolean reconnect, String uri) {}

    @Override
    public void authPacketArrived(int reason, MqttProperties properties) {}

    @Override
    public void close() throws MqttException {
        client.disconnectForcibly(0, 100, client.isConnected());
        client.close(true);
    }
}
