package dev.relay.protocol.center;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.relay.api.event.Batch;
import dev.relay.api.link.Position;
import dev.relay.api.link.SequencedBatch;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;

/** Encodes messages into a buffer, and writes that out when it is flushed or full. One thread at a time. */
@SuppressWarnings("ByteBufferBackingArray") // The buffer always wraps a whole array.
public final class FrameWriter {
    private static final int FLUSH_BYTES = 64 << 10;

    private final OutputStream out;
    private ByteBuffer buffer = ByteBuffer.allocate(2 * Frames.MAX_HANDSHAKE_BYTES);

    public FrameWriter(OutputStream out) {
        this.out = out;
    }

    public void write(Message message) throws IOException {
        reserve(Frames.MAX_HANDSHAKE_BYTES);
        int start = buffer.position();
        buffer.position(start + 6);
        int kind = putBody(message);
        buffer.putShort(start + 4, (short) kind);
        buffer.putInt(start, buffer.position() - start);
        buffer.putInt(Frames.checksum(buffer.array(), start, buffer.position()));
        if (buffer.position() >= FLUSH_BYTES) {
            flush();
        }
    }

    public void flush() throws IOException {
        int length = buffer.position();
        if (length > 0) {
            out.write(buffer.clear().array(), 0, length);
            out.flush();
        }
        if (buffer.capacity() > 16 * FLUSH_BYTES) {
            buffer = ByteBuffer.allocate(FLUSH_BYTES);
        }
    }

    /** Writes and flushes. */
    public void send(Message message) throws IOException {
        write(message);
        flush();
    }

    /** Returns the frame's kind. */
    private int putBody(Message message) {
        if (message instanceof Message.Data data) {
            SequencedBatch sent = data.batch();
            buffer.putLong(sent.epoch())
                    .putLong(sent.first())
                    .putLong(sent.last())
                    .putLong(sent.timeMillis());
            putBatch(sent.batch());
            return Frames.DATA;
        } else if (message instanceof Message.Ack ack) {
            buffer.putLong(ack.sequence());
            return Frames.ACK;
        } else if (message instanceof Message.Refuse refuse) {
            buffer.putLong(refuse.sequence());
            putText(refuse.reason());
            return Frames.REFUSE;
        } else if (message instanceof Message.Start start) {
            buffer.putLong(start.after()).put((byte) (start.diverged() ? 1 : 0));
            return Frames.START;
        } else if (message instanceof Message.Missing missing) {
            buffer.putLong(missing.first()).putLong(missing.last());
            return Frames.MISSING;
        } else if (message instanceof Message.Bye bye) {
            putText(bye.reason());
            return Frames.BYE;
        } else if (message instanceof Message.Ping) {
            return Frames.PING;
        } else if (message instanceof Message.Pong) {
            return Frames.PONG;
        } else if (message instanceof Message.OfRequest ofRequest) {
            return putOfRequest(ofRequest);
        }
        return putHandshake(message);
    }

    private int putOfRequest(Message.OfRequest message) {
        buffer.putLong(message.request());
        if (message instanceof Message.Ask ask) {
            putBatch(ask.body());
            return Frames.ASK;
        } else if (message instanceof Message.Chunk chunk) {
            buffer.putLong(chunk.first()).putLong(chunk.timeMillis());
            putBatch(chunk.rows());
            return Frames.CHUNK;
        } else if (message instanceof Message.End end) {
            putBatch(end.body());
            return Frames.END;
        }
        return message instanceof Message.Credit ? Frames.CREDIT : Frames.CANCEL;
    }

    private void putBatch(Batch batch) {
        reserve(batch.length() + Frames.OVERHEAD_BYTES);
        buffer.put(batch.array(), batch.offset(), batch.length());
    }

    private int putHandshake(Message message) {
        if (message instanceof Message.Hello hello) {
            buffer.putInt(Frames.MAGIC).putShort((short) hello.oldestVersion()).putShort((short) hello.newestVersion());
            putText(hello.relayId());
            putText(hello.centerName());
            buffer.putLong(hello.journalId().getMostSignificantBits());
            buffer.putLong(hello.journalId().getLeastSignificantBits());
            buffer.putInt(hello.timeoutMs());
            putSized(hello.nonce().bytes());
            return Frames.HELLO;
        } else if (message instanceof Message.Challenge challenge) {
            buffer.putShort((short) challenge.version());
            putSized(challenge.nonce().bytes());
            return Frames.CHALLENGE;
        } else if (message instanceof Message.Proof proof) {
            putSized(proof.proof().bytes());
            return Frames.PROOF;
        }
        Message.Welcome welcome = (Message.Welcome) message;
        Position position = requireNonNullElse(welcome.position(), new Position(0, 0));
        putSized(welcome.proof().bytes());
        buffer.putLong(position.epoch()).putLong(position.sequence()).putInt(welcome.refusals());
        return Frames.WELCOME;
    }

    private void putText(String text) {
        putSized(text.substring(0, Math.min(text.length(), Frames.MAX_TEXT_CHARS))
                .getBytes(UTF_8));
    }

    private void putSized(byte[] bytes) {
        buffer.putShort((short) bytes.length).put(bytes);
    }

    private void reserve(int bytes) {
        if (buffer.remaining() < bytes) {
            buffer =
                    ByteBuffer.allocate(buffer.position() + bytes + FLUSH_BYTES).put(buffer.flip());
        }
    }
}
