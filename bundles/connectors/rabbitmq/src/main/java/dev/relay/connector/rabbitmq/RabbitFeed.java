package dev.relay.connector.rabbitmq;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.Delivery;
import com.rabbitmq.client.LongString;
import dev.relay.api.feed.AmiRelayIn;
import dev.relay.api.feed.FeedHandler;
import dev.relay.api.feed.Session;
import dev.relay.api.format.Codec;
import dev.relay.api.format.Header;
import dev.relay.api.format.Message;
import dev.relay.api.plugin.Options;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Reads a queue, and acknowledges its messages once they are safe. */
final class RabbitFeed implements FeedHandler {
    private final Broker broker;
    private final Options options;
    private final int prefetch;
    /** The broker sends no more than the prefetch count ahead. */
    private final BlockingQueue<Delivery> arrivals = new LinkedBlockingQueue<>();

    private @Nullable Connection connection;
    private @Nullable Channel channel;
    private @Nullable Session session;
    private @Nullable Codec codec;

    RabbitFeed(Broker broker, Options options) {
        this.broker = broker;
        this.options = options;
        this.prefetch = (int) options.number("prefetch", 1, 65_535);
    }

    @Override
    public void start(AmiRelayIn in) throws IOException {
        codec = in.codec();
        session = in.open(options.text("login"), broker.toString());
        connection = broker.connect();
        try {
            channel = connection.createChannel();
            channel.basicQos(prefetch);
            String queue = bind(channel);
            channel.basicConsume(
                    queue,
                    false,
                    (tag, arrival) -> arrivals.add(arrival),
                    tag -> in.fail(new IOException("the queue " + queue + " was deleted")),
                    (tag, signal) -> {
                        if (!signal.isInitiatedByApplication()) {
                            in.fail(broker.failure(signal));
                        }
                    });
        } catch (IOException e) {
            throw broker.failure(e);
        }
    }

    @Override
    public Duration poll() throws IOException, InterruptedException, ExecutionException {
        Session open = requireNonNull(session);
        long lastTag = 0;
        for (Delivery next = arrivals.poll(200, TimeUnit.MILLISECONDS);
                next != null;
                next = open.isFull() ? null : arrivals.poll()) {
            open.publish(messageOf(next), requireNonNull(codec));
            lastTag = next.getEnvelope().getDeliveryTag();
        }
        if (lastTag > 0) {
            open.commit().safe().get();
            requireNonNull(channel).basicAck(lastTag, true);
        }
        return Duration.ZERO;
    }

    @Override
    public void stop() {
        if (connection != null) {
            connection.abort(1000);
        }
    }

    /** Without topics the queue is the broker's admin's, and is left as it is. */
    private String bind(Channel on) throws IOException {
        if (!options.isSet("topics")) {
            return options.text("queue");
        }
        String queue = options.isSet("queue")
                ? on.queueDeclare(options.text("queue"), true, false, false, null)
                        .getQueue()
                : on.queueDeclare().getQueue();
        for (String key : options.text("topics").split(",")) {
            on.queueBind(queue, options.text("exchange"), key.strip());
        }
        return queue;
    }

    private Message messageOf(Delivery arrival) {
        List<Header> headers = new ArrayList<>();
        new TreeMap<>(requireNonNullElse(arrival.getProperties().getHeaders(), Map.<String, Object>of()))
                .forEach((name, value) -> headers.add(new Header(name, bytesOf(value))));
        String key = arrival.getEnvelope().getRoutingKey();
        return Message.keyedByHeader(
                key.isEmpty() && options.isSet("queue") ? options.text("queue") : key, arrival.getBody(), headers);
    }

    private static byte @Nullable [] bytesOf(@Nullable Object value) {
        if (value instanceof LongString text) {
            return text.getBytes();
        }
        return value instanceof byte[] bytes
                ? bytes
                : value == null ? null : value.toString().getBytes(UTF_8);
    }
}
