package dev.relay.connector.rabbitmq;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.Return;
import com.rabbitmq.client.ShutdownSignalException;
import com.rabbitmq.client.impl.LongStringHelper;
import dev.relay.api.event.EventReader;
import dev.relay.api.event.InvalidEventException;
import dev.relay.api.format.Codec;
import dev.relay.api.format.Header;
import dev.relay.api.format.Message;
import dev.relay.api.link.CenterLink;
import dev.relay.api.link.LinkContext;
import dev.relay.api.link.Position;
import dev.relay.api.link.SequencedBatch;
import dev.relay.api.link.Topics;
import dev.relay.api.plugin.Options;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Publishes each event as a persistent message, and acknowledges what the broker has confirmed. */
final class RabbitLink implements CenterLink {
    private static final int MAX_UNCONFIRMED = 2000;
    private static final int MAX_NAME_BYTES = 255;
    /** Headers must fit one frame, which has 128 KiB unless the broker is set otherwise. */
    private static final int MAX_HEADER_BYTES = 64 << 10;

    private static final int PERSISTENT = 2;

    private final LinkContext context;
    private final Options options;
    private final Broker broker;
    private final Codec codec;
    private final EventReader event = new EventReader();
    private volatile @Nullable Connection connection;
    private volatile boolean closed;
    private @Nullable Channel channel;
    private long reached;
    private int unconfirmed;

    RabbitLink(LinkContext context) {
        this.context = context;
        this.options = context.options();
        this.broker = Broker.of(context.address(), options);
        this.codec = context.codec();
    }

    @Override
    public @Nullable Position connect() throws IOException {
        Connection made = broker.connect();
        connection = made;
        if (closed) {
            close();
        }
        try {
            channel = made.createChannel();
            channel.exchangeDeclarePassive(options.text("exchange"));
            channel.confirmSelect();
        } catch (IOException e) {
            throw broker.failure(e);
        }
        channel.addShutdownListener(signal -> context.failed(broker.failure(signal)));
        channel.addReturnListener(this::returned);
        return null;
    }

    @Override
    public void send(SequencedBatch batch) throws IOException, InterruptedException {
        for (event.reset(batch.batch()); event.next(); unconfirmed++) {
            long sequence = batch.first() + event.index();
            try {
                publish(codec.encode(event), sequence);
            } catch (InvalidEventException e) {
                context.refused(sequence, String.valueOf(e.getMessage()));
            }
        }
        reached = batch.last();
        if (unconfirmed >= MAX_UNCONFIRMED) {
            flush();
        }
    }

    @Override
    public void flush() throws IOException, InterruptedException {
        try {
            if (!requireNonNull(channel).waitForConfirms()) {
                throw new IOException(broker + ": the broker did not take every message; is a queue full?");
            }
        } catch (ShutdownSignalException e) {
            throw broker.failure(e);
        }
        unconfirmed = 0;
        context.acknowledged(reached);
    }

    @Override
    public void close() {
        closed = true;
        Optional.ofNullable(connection).ifPresent(open -> open.abort(1000));
    }

    /** A message comes back before it is confirmed. Its id ends in its sequence number. */
    private void returned(Return message) {
        String id = message.getProperties().getMessageId();
        context.refused(
                Long.parseLong(id.substring(id.lastIndexOf('/') + 1)),
                "no queue is bound to " + message.getExchange() + " for the key " + message.getRoutingKey());
    }

    /** A broker answers a bad size or header by closing the channel, so the event would be sent for ever. */
    private void publish(Message message, long sequence) throws IOException {
        String key = Topics.of(options.text(Topics.OPTION.name()), message);
        if (key.getBytes(UTF_8).length > MAX_NAME_BYTES) {
            throw new InvalidEventException("a routing key may have " + MAX_NAME_BYTES + " bytes at most");
        }
        if (message.body().length > options.number("max.message.size", 1, Long.MAX_VALUE)) {
            throw new InvalidEventException("its " + message.body().length + " bytes are more than max.message.size");
        }
        Map<String, @Nullable Object> headers = new LinkedHashMap<>();
        int bytes = 0;
        for (Header header : message.headersWithKey()) {
            byte[] value = header.value();
            int nameBytes = header.name().getBytes(UTF_8).length;
            bytes += nameBytes + 6 + (value == null ? 0 : value.length);
            if (nameBytes > MAX_NAME_BYTES
                    || bytes > MAX_HEADER_BYTES
                    || header.name().matches("B?CC")
                    || headers.containsKey(header.name())) {
                throw new InvalidEventException("RabbitMQ cannot carry the header " + header.name()
                        + ": it is too long, repeated, or one that routes");
            }
            headers.put(header.name(), value == null ? null : LongStringHelper.asLongString(value));
        }
        requireNonNull(channel)
                .basicPublish(
                        options.text("exchange"),
                        key,
                        options.flag("mandatory"),
                        new AMQP.BasicProperties.Builder()
                                .deliveryMode(PERSISTENT)
                                .messageId(context.journalId() + "/" + sequence)
                                .headers(headers)
                                .build(),
                        message.body());
    }
}
