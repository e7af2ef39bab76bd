package dev.relay.connector.mqtt;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.relay.api.event.EventReader;
import dev.relay.api.event.InvalidEventException;
import dev.relay.api.format.Codec;
import dev.relay.api.format.Message;
import dev.relay.api.link.CenterLink;
import dev.relay.api.link.LinkContext;
import dev.relay.api.link.Position;
import dev.relay.api.link.SequencedBatch;
import dev.relay.api.link.Topics;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HexFormat;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Publishes each event, and acknowledges a batch once the broker has all of it. */
final class MqttLink implements CenterLink, Client.Listener {
    private static final int MAX_TOPIC_CHARS = 1000;

    private record Sent(long sequence, Client.Receipt receipt) {}

    private final LinkContext context;
    private final Codec codec;
    private final String topicPattern;
    private final boolean retain;
    private final long maxBytes;
    private final EventReader event = new EventReader();
    private final Deque<Sent> unconfirmed = new ArrayDeque<>();
    private volatile @Nullable Client client;
    private volatile boolean closed;
    private long reached;

    MqttLink(LinkContext context) {
        this.context = context;
        this.codec = context.codec();
        this.topicPattern = context.options().text(Topics.OPTION.name());
        this.retain = context.options().flag("retain");
        this.maxBytes = context.options().number("max.message.size", 1, 256 << 20);
    }

    /** The id is the same each time, so that the broker drops an older connection, whose messages could come late. */
    @Override
    public @Nullable Position connect() throws IOException {
        UUID id = UUID.nameUUIDFromBytes((context.journalId() + "/" + context.centerName()).getBytes(UTF_8));
        Client made = Broker.of(context.address(), context.options())
                .client("relay" + HexFormat.of().toHexDigits(id.getLeastSignificantBits()), this);
        client = made;
        made.connect(false);
        if (closed) {
            made.close();
        }
        return null;
    }

    @Override
    public void send(SequencedBatch batch) throws IOException {
        for (event.reset(batch.batch()); event.next(); ) {
            try {
                publish(batch.first() + event.index(), codec.encode(event));
            } catch (InvalidEventException e) {
                context.refused(batch.first() + event.index(), String.valueOf(e.getMessage()));
            }
        }
        reached = batch.last();
    }

    @Override
    public void flush() throws IOException {
        while (!unconfirmed.isEmpty()) {
            awaitOldest();
        }
        context.acknowledged(reached);
    }

    @Override
    public void close() {
        closed = true;
        Optional.ofNullable(client).ifPresent(Client::close);
    }

    @Override
    public void arrived(Client.Arrival arrival) {}

    @Override
    public void lost(IOException cause) {
        context.failed(cause);
    }

    /** A broker answers a bad topic or size by closing the connection, so the event would be sent for ever. */
    private void publish(long sequence, Message message) throws IOException {
        String topic = Topics.of(topicPattern, message);
        byte[] payload = message.body();
        if (message.payload() == null && !context.options().text("version").equals("5")) {
            throw new InvalidEventException(
                    "MQTT 3.1.1 has no tombstones; give the format a delete.field, or use the format lines");
        } else if (topic.length() > MAX_TOPIC_CHARS || !topic.matches("(?!\\$)[^+#\\p{Cc}\\p{Cn}\\p{Cs}]+")) {
            throw new InvalidEventException("\"" + topic + "\" cannot be the name of an MQTT topic");
        } else if (payload.length > maxBytes) {
            throw new InvalidEventException("its " + payload.length + " bytes are more than max.message.size");
        }
        Client.Receipt receipt;
        while ((receipt = requireNonNull(client).publish(topic, message, retain)) == null) {
            if (unconfirmed.isEmpty()) {
                LockSupport.parkNanos(100_000); // Paho frees a place a moment after it has confirmed the message.
            } else {
                awaitOldest();
            }
        }
        unconfirmed.add(new Sent(sequence, receipt));
    }

    private void awaitOldest() throws IOException {
        Sent oldest = unconfirmed.remove();
        String refusal = oldest.receipt().await();
        if (refusal != null) {
            context.refused(oldest.sequence(), refusal);
        }
        context.acknowledged(oldest.sequence());
    }
}
