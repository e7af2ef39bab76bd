package dev.relay.protocol.center;

import dev.relay.api.event.Batch;
import dev.relay.api.event.BinaryValue;
import dev.relay.api.link.Position;
import dev.relay.api.link.SequencedBatch;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** What one frame says. */
public sealed interface Message {
    /** The protocol version that this code speaks. */
    int VERSION = 1;

    /** Relay: who it is, and which versions it speaks. */
    record Hello(
            int oldestVersion,
            int newestVersion,
            String relayId,
            String centerName,
            UUID journalId,
            int timeoutMs,
            BinaryValue nonce)
            implements Message {}

    /** Center: the version that both will speak. */
    record Challenge(int version, BinaryValue nonce) implements Message {}

    /** Relay: that it knows the secret; empty if it has none. */
    record Proof(BinaryValue proof) implements Message {}

    /** Center: that it knows the secret too, where it stands, and how many earlier refusals it repeats next. */
    record Welcome(BinaryValue proof, @Nullable Position position, int refusals) implements Message {}

    /** Center: all up to this sequence number is taken or refused. */
    record Ack(long sequence) implements Message {}

    /** Center: it will never take this event. */
    record Refuse(long sequence, String reason) implements Message {}

    /** Relay: is the Center still there? */
    record Ping() implements Message {}

    /** Center: it is. */
    record Pong() implements Message {}

    /** Either side: why it is about to close the connection. */
    record Bye(String reason) implements Message {}

    /** Relay: where the stream begins. */
    record Start(long after, boolean diverged) implements Message {}

    /** Relay: a batch. One that was read is valid until the next read. */
    record Data(SequencedBatch batch) implements Message {}

    /** Relay: a range that will never come. */
    record Missing(long first, long last) implements Message {}

    /** A frame of one request, which the Center has numbered. A batch that was read is valid until the next read. */
    sealed interface OfRequest extends Message {
        long request();
    }

    /** Center: a new request, as {@link Requests} writes it. */
    record Ask(long request, Batch body) implements OfRequest {}

    /** Either side: rows of a result or an upload. Only those of a replay have a sequence number and a time. */
    record Chunk(long request, long first, long timeMillis, Batch rows) implements OfRequest {}

    /** Either side: it has room for one more chunk. */
    record Credit(long request) implements OfRequest {}

    /** Center: it no longer wants the answer. */
    record Cancel(long request) implements OfRequest {}

    /** Relay: the answer, which is the request's last frame. */
    record End(long request, Batch body) implements OfRequest {}
}
