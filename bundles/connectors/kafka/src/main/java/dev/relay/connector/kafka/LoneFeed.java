package dev.relay.connector.kafka;

import static java.util.Objects.requireNonNull;

import dev.relay.api.feed.Session;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;

/** Reads every partition, from offsets that are stored with their events, and so exactly once. */
final class LoneFeed extends KafkaFeed {
    private static final byte VERSION = 1;

    private final Map<String, Uuid> topicIds = new HashMap<>();
    private boolean surveyed;

    LoneFeed(FeedSettings settings) {
        super(settings);
    }

    @Override
    Map<String, Object> consumerProperties() {
        return Map.of("auto.offset.reset", "none");
    }

    /** A position belongs to a topic's id, so a topic that is made anew is read from its start. */
    @Override
    void found(Collection<TopicDescription> topics) throws InterruptedException, ExecutionException {
        Map<String, Uuid> now =
                topics.stream().collect(Collectors.toMap(TopicDescription::name, TopicDescription::topicId));
        for (TopicPartition partition : List.copyOf(sessions.keySet())) {
            if (!Objects.equals(now.get(partition.topic()), topicIds.get(partition.topic()))) {
                requireNonNull(sessions.remove(partition)).close();
            }
        }
        topicIds.clear();
        topicIds.putAll(now);
        Map<TopicPartition, CompletableFuture<Session>> opening = new HashMap<>();
        for (TopicDescription topic : topics) {
            topic.partitions().stream()
                    .map(info -> new TopicPartition(topic.name(), info.partition()))
                    .filter(partition -> !sessions.containsKey(partition))
                    .forEach(partition -> opening.put(
                            partition,
                            in().resume(
                                            settings.login(),
                                            partition.toString(),
                                            topic.topicId() + "/" + partition.partition(),
                                            null)));
        }
        for (Map.Entry<TopicPartition, CompletableFuture<Session>> opened : opening.entrySet()) {
            sessions.put(opened.getKey(), opened.getValue().get());
        }
        if (!opening.isEmpty() || !consumer().assignment().equals(sessions.keySet())) {
            consumer().assign(sessions.keySet());
        }
        seek(opening.keySet());
    }

    @Override
    void commit(TopicPartition partition, Session session, long next) {
        session.commit(
                ByteBuffer.allocate(1 + Long.BYTES).put(VERSION).putLong(next).array());
    }

    /** Only what is there at the first start with these topics is passed over: a partition that comes later is all new. */
    private void seek(Set<TopicPartition> added) throws InterruptedException, ExecutionException {
        List<TopicPartition> unknown = added.stream()
                .filter(partition -> requireNonNull(sessions.get(partition)).position() == null)
                .toList();
        try (Session start = surveyed
                ? null
                : in().resume("", "", "started " + settings.pattern().pattern().hashCode(), null)
                        .get()) {
            boolean first = start != null && start.position() == null;
            Map<TopicPartition, Long> offsets = first && settings.fromEnd()
                    ? consumer().endOffsets(unknown)
                    : consumer().beginningOffsets(unknown);
            for (TopicPartition partition : added) {
                Session session = requireNonNull(sessions.get(partition));
                byte[] position = session.position();
                long offset = position == null ? requireNonNull(offsets.get(partition)) : offsetOf(position);
                commit(partition, session, offset);
                consumer().seek(partition, offset);
            }
            if (start != null && first) {
                start.commit(new byte[] {VERSION});
            }
        }
        surveyed = true;
    }

    private static long offsetOf(byte[] position) {
        if (position[0] != VERSION) {
            throw new IllegalStateException("the stored position is of a later version of the Kafka feed");
        }
        return ByteBuffer.wrap(position).getLong(1);
    }
}
