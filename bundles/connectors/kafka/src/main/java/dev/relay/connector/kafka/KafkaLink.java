package dev.relay.connector.kafka;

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
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** Writes each event as a record, and acknowledges what Kafka has taken at each flush. */
final class KafkaLink implements CenterLink {
    private static final int MAX_PENDING = 20_000;

    private final LinkContext context;
    private final Clients clients;
    private final Codec codec;
    private final String topicPattern;
    private final @Nullable StoredPosition stored;
    private final EventReader event = new EventReader();
    private final List<Sender.Pending> pending = new ArrayList<>();
    private final List<Runnable> closers = new ArrayList<>();
    private @Nullable Sender sender;
    private @Nullable Position reached;
    private boolean closed;

    KafkaLink(LinkContext context, Clients clients) {
        this.context = context;
        this.clients = clients;
        this.codec = context.codec();
        this.topicPattern = context.options().text(Topics.OPTION.name());
        this.stored = context.options().flag("transactional")
                ? new StoredPosition("relay-" + context.journalId() + "-" + context.centerName())
                : null;
    }

    @Override
    public @Nullable Position connect() throws IOException, InterruptedException {
        Admin admin = clients.admin();
        closeLater(() -> admin.close(Duration.ZERO));
        try {
            clients.await(admin.describeCluster().clusterId());
            KafkaProducer<byte[], byte[]> made =
                    clients.producer(stored == null ? Map.of() : Map.of("transactional.id", stored.name));
            closeLater(() -> made.close(Duration.ZERO));
            sender = new Sender(made, context);
            if (stored == null) {
                return null;
            }
            // This ends any transaction of an earlier link, so the position that is read next is final.
            made.initTransactions();
            return stored.read(clients, admin);
        } finally {
            admin.close(Duration.ZERO);
        }
    }

    @Override
    public void send(SequencedBatch batch) throws IOException, InterruptedException {
        for (event.reset(batch.batch()); event.next(); ) {
            try {
                Message message = codec.encode(event);
                String topic = Topics.of(topicPattern, message);
                if (!topic.matches("(?!\\.\\.?$)[\\w.-]{1,249}")) {
                    throw new InvalidEventException("\"" + topic + "\" cannot be the name of a Kafka topic");
                }
                ProducerRecord<byte[], byte[]> record = new ProducerRecord<>(topic, message.key(), message.payload());
                message.headers().forEach(header -> record.headers().add(header.name(), header.value()));
                pending.add(new Sender.Pending(batch.first() + event.index(), record));
            } catch (InvalidEventException e) {
                context.refused(batch.first() + event.index(), String.valueOf(e.getMessage()));
            }
        }
        reached = batch.position();
        if (pending.size() >= MAX_PENDING) {
            flush();
        }
    }

    @Override
    public void flush() throws IOException, InterruptedException {
        Position position = reached;
        if (position != null) {
            if (stored == null) {
                requireNonNull(sender).send(pending);
            } else {
                requireNonNull(sender).transact(pending, stored, position);
            }
            pending.clear();
            reached = null;
            context.acknowledged(position.sequence());
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        closers.forEach(Runnable::run);
    }

    private synchronized void closeLater(Runnable closer) {
        closers.add(closer);
        if (closed) {
            closer.run();
        }
    }
}
