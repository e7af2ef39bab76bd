package dev.relay.connector.nats;

import static java.util.Objects.requireNonNull;

import dev.relay.api.feed.AmiRelayIn;
import dev.relay.api.feed.FeedHandler;
import dev.relay.api.feed.Session;
import dev.relay.api.format.Codec;
import io.nats.client.Connection;
import io.nats.client.JetStreamApiException;
import io.nats.client.JetStreamManagement;
import io.nats.client.JetStreamSubscription;
import io.nats.client.PushSubscribeOptions;
import io.nats.client.api.ConsumerConfiguration;
import io.nats.client.api.DeliverPolicy;
import io.nats.client.api.RetentionPolicy;
import io.nats.client.api.StreamInfo;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Reads each stream that has any of the subjects, from a sequence number that is stored with its events, and so exactly once. */
final class StreamFeed implements FeedHandler {
    private static final byte VERSION = 1;
    private static final long SURVEY_INTERVAL_NS = TimeUnit.SECONDS.toNanos(3);

    /** A stream that is made anew has another source, and so is read from its start. */
    private record Reading(String source, JetStreamSubscription subscription, Session session) {}

    private final Server server;
    private final Subjects subjects;
    private final boolean fromEnd;
    private final String login;
    private final Map<String, Reading> readings = new LinkedHashMap<>();
    private @Nullable AmiRelayIn in;
    private @Nullable Codec codec;
    private @Nullable Connection connection;
    private long surveyedNs;

    StreamFeed(Server server, Subjects subjects, boolean fromEnd, String login) {
        this.server = server;
        this.subjects = subjects;
        this.fromEnd = fromEnd;
        this.login = login;
    }

    @Override
    public void start(AmiRelayIn relay) throws Exception {
        in = relay;
        codec = relay.codec();
        connection = server.connect(relay::fail);
        survey();
    }

    @Override
    public Duration poll() throws Exception {
        if (System.nanoTime() - surveyedNs > SURVEY_INTERVAL_NS) {
            survey();
        }
        Duration wait = Duration.ofMillis(readings.size() == 1 ? 200 : 2);
        for (Reading reading : readings.values()) {
            long reached = 0;
            for (io.nats.client.Message next = reading.subscription().nextMessage(wait); next != null; ) {
                if (subjects.has(next.getSubject())) {
                    reading.session().publish(Server.messageOf(next), requireNonNull(codec));
                }
                reached = next.metaData().streamSequence();
                next = reading.session().isFull() || reading.subscription().getPendingMessageCount() == 0
                        ? null
                        : reading.subscription().nextMessage(Duration.ofMillis(1));
            }
            if (reached > 0) {
                commit(reading.session(), reached);
            }
        }
        return Duration.ZERO;
    }

    @Override
    public void stop() throws InterruptedException {
        if (connection != null) {
            connection.close();
        }
    }

    private void survey() throws IOException, JetStreamApiException, InterruptedException, ExecutionException {
        JetStreamManagement streams = requireNonNull(connection).jetStreamManagement();
        Map<String, List<String>> filtersByStream = new TreeMap<>();
        for (String filter : subjects.filters()) {
            streams.getStreamNames(filter)
                    .forEach(name -> filtersByStream
                            .computeIfAbsent(name, key -> new ArrayList<>())
                            .add(filter));
        }
        if (filtersByStream.isEmpty()) {
            throw new IOException("no stream has any of the subjects " + subjects.filters()
                    + "; make one, or set jetstream to false");
        }
        for (Map.Entry<String, List<String>> found : filtersByStream.entrySet()) {
            StreamInfo stream = streams.getStreamInfo(found.getKey());
            String source =
                    found.getKey() + "/" + stream.getCreateTime().toInstant().getEpochSecond();
            Reading known = readings.get(found.getKey());
            if (known == null) {
                readings.put(found.getKey(), open(stream, source, found.getValue()));
            } else if (!known.source().equals(source)) {
                throw new IOException("the stream " + found.getKey() + " was made anew");
            }
        }
        surveyedNs = System.nanoTime();
    }

    /** Older servers take one filter, and only one that lies within a subject of the stream. */
    private Reading open(StreamInfo stream, String source, List<String> filters)
            throws IOException, JetStreamApiException, InterruptedException, ExecutionException {
        String name = stream.getConfiguration().getName();
        if (stream.getConfiguration().getRetentionPolicy() != RetentionPolicy.Limits) {
            throw new IOException("the stream " + name
                    + " keeps messages only for its durable consumers; the feed needs the retention \"limits\"");
        }
        Session session = requireNonNull(in).resume(login, name, source, null).get();
        long reached = resumption(session, stream);
        commit(session, reached);
        boolean narrow = filters.size() == 1
                && (stream.getConfiguration().getSubjects().size() == 1
                        || !filters.get(0).matches(".*[*>].*"))
                && !filters.get(0).equals(">");
        ConsumerConfiguration consumer = ConsumerConfiguration.builder()
                .deliverPolicy(DeliverPolicy.ByStartSequence)
                .startSequence(reached + 1)
                .build();
        return new Reading(
                source,
                requireNonNull(connection)
                        .jetStream()
                        .subscribe(
                                narrow ? filters.get(0) : null,
                                PushSubscribeOptions.builder().stream(name)
                                        .ordered(true)
                                        .configuration(consumer)
                                        .build()),
                session);
    }

    private long resumption(Session session, StreamInfo stream) throws IOException {
        long before = Math.max(0, stream.getStreamState().getFirstSequence() - 1);
        long last = stream.getStreamState().getLastSequence();
        byte[] position = session.position();
        if (position == null) {
            return fromEnd && surveyedNs == 0 ? last : before;
        }
        if (position[0] != VERSION) {
            throw new IOException("the stored position is of a later version of the NATS feed");
        }
        long reached = ByteBuffer.wrap(position).getLong(1);
        if (reached >= before && reached <= last) {
            return reached;
        }
        String name = stream.getConfiguration().getName();
        session.rejectFragment(
                reached < before
                        ? "the stream " + name + " discarded its messages " + (reached + 1) + " to " + before
                                + ", of any subject, before they were read"
                        : "the stream " + name + " now ends before message " + reached
                                + ", so it is read again from its start",
                new byte[0]);
        return before;
    }

    private static void commit(Session session, long reached) {
        session.commit(ByteBuffer.allocate(1 + Long.BYTES)
                .put(VERSION)
                .putLong(reached)
                .array());
    }
}
