package dev.relay.connector.nats;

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
import io.nats.client.Connection;
import io.nats.client.JetStream;
import io.nats.client.JetStreamApiException;
import io.nats.client.api.PublishAck;
import io.nats.client.impl.Headers;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Publishes each event under an id by which a stream knows a repeat, and acknowledges what has been stored. */
final class NatsLink implements CenterLink {
    private static final int MAX_UNCONFIRMED = 500;
    /** JetStream's codes for a message, and for headers, that are too large for the stream. */
    private static final Set<Integer> REFUSALS = Set.of(10054, 10097);

    private record Sent(long sequence, String subject, CompletableFuture<PublishAck> receipt) {}

    private final LinkContext context;
    private final Codec codec;
    private final String subjectPattern;
    private final EventReader event = new EventReader();
    private final Deque<Sent> unconfirmed = new ArrayDeque<>();
    private volatile @Nullable Connection connection;
    private volatile boolean closed;
    private @Nullable JetStream streams;
    private long reached;

    NatsLink(LinkContext context) {
        this.context = context;
        this.codec = context.codec();
        this.subjectPattern = context.options().text(Topics.OPTION.name());
    }

    @Override
    public @Nullable Position connect() throws IOException, InterruptedException {
        Connection made = Server.of(context.address(), context.options()).connect(context::failed);
        connection = made;
        if (closed) {
            close();
        }
        streams = context.options().flag("jetstream") ? made.jetStream() : null;
        return null;
    }

    @Override
    public void send(SequencedBatch batch) throws IOException, InterruptedException {
        String origin = UUID.nameUUIDFromBytes(
                        (context.journalId() + "/" + batch.epoch() + "/" + context.centerName()).getBytes(UTF_8))
                + "/";
        for (event.reset(batch.batch()); event.next(); ) {
            long sequence = batch.first() + event.index();
            try {
                publish(codec.encode(event), sequence, origin);
            } catch (InvalidEventException e) {
                context.refused(sequence, String.valueOf(e.getMessage()));
            }
            if (unconfirmed.size() > MAX_UNCONFIRMED) {
                awaitOldest();
            }
        }
        reached = batch.last();
    }

    @Override
    public void flush() throws IOException, InterruptedException, TimeoutException {
        while (!unconfirmed.isEmpty()) {
            awaitOldest();
        }
        if (streams == null) {
            requireNonNull(connection).flush(context.timeout());
        }
        context.acknowledged(reached);
    }

    @Override
    public void close() {
        closed = true;
        try {
            Connection open = connection;
            if (open != null) {
                open.close();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** The server answers a bad size by closing the connection. Subjects that start with $ or _INBOX are its own API. */
    private void publish(Message message, long sequence, String origin) {
        String subject = Topics.of(subjectPattern, message);
        if (subject.length() > 1000 || !subject.matches("(?!\\$|_INBOX)[!-~&&[^.*>]]++(\\.[!-~&&[^.*>]]++)*+")) {
            throw new InvalidEventException("\"" + subject + "\" cannot be a NATS subject");
        }
        Headers headers = Server.headersOf(message);
        if (headers.keySet().stream().anyMatch(name -> name.regionMatches(true, 0, "Nats-", 0, 5))) {
            throw new InvalidEventException("a header that starts with Nats- would be an order to the server");
        }
        if (streams != null) {
            headers.put("Nats-Msg-Id", origin + sequence);
        }
        Connection to = requireNonNull(connection);
        if (message.body().length + headers.serializedLength() > to.getMaxPayload()) {
            throw new InvalidEventException("it is larger than the server's limit of " + to.getMaxPayload() + " bytes");
        }
        if (streams == null) {
            to.publish(subject, headers, message.body());
        } else {
            unconfirmed.add(new Sent(sequence, subject, streams.publishAsync(subject, headers, message.body())));
        }
    }

    private void awaitOldest() throws IOException, InterruptedException {
        Sent oldest = unconfirmed.remove();
        try {
            oldest.receipt().get();
        } catch (ExecutionException e) {
            Throwable cause = e;
            while (cause.getCause() != null) {
                cause = cause.getCause();
            }
            if (!(cause instanceof JetStreamApiException refusal && REFUSALS.contains(refusal.getApiErrorCode()))) {
                throw new IOException(
                        String.valueOf(cause.getMessage()).contains("503")
                                ? "no stream takes the subject " + oldest.subject()
                                        + "; make one, or set jetstream to false"
                                : oldest.subject() + ": " + cause.getMessage(),
                        e);
            }
            context.refused(oldest.sequence(), refusal.getErrorDescription());
        }
        context.acknowledged(oldest.sequence());
    }
}
