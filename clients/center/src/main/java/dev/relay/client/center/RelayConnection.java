package dev.relay.client.center;

import dev.relay.api.event.BinaryValue;
import dev.relay.api.event.EventReader;
import dev.relay.api.link.Position;
import dev.relay.api.link.SequencedBatch;
import dev.relay.protocol.center.FrameReader;
import dev.relay.protocol.center.FrameWriter;
import dev.relay.protocol.center.Message;
import dev.relay.protocol.center.SharedSecret;
import java.io.IOException;
import java.net.ProtocolException;
import java.net.Socket;
import java.net.SocketException;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** The Center's side of one connection, from the handshake on. */
final class RelayConnection {
    private static final int HANDSHAKE_TIMEOUT_MS = 10_000;
    private static final long MAX_ACK_DELAY_NS = TimeUnit.MILLISECONDS.toNanos(10);

    private final Socket socket;
    private final CenterHandler handler;
    private final SharedSecret secret;
    private final Streams streams;
    private final FrameReader reader;
    private final FrameWriter writer;
    private final EventReader events = new EventReader();

    /** Takes the TCP socket, and the same or the TLS socket over it. */
    RelayConnection(Socket socket, Socket secured, CenterHandler handler, SharedSecret secret, Streams streams)
            throws IOException {
        this.socket = socket;
        this.handler = handler;
        this.secret = secret;
        this.streams = streams;
        this.reader = new FrameReader(secured.getInputStream());
        this.writer = new FrameWriter(secured.getOutputStream());
    }

    void run() throws Exception {
        try {
            converse();
        } catch (Exception e) {
            try {
                writer.send(new Message.Bye(e instanceof IOException ? String.valueOf(e.getMessage()) : e.toString()));
            } catch (IOException gone) {
                e.addSuppressed(gone);
            }
            throw e;
        }
    }

    private void converse() throws Exception {
        socket.setSoTimeout(HANDSHAKE_TIMEOUT_MS);
        Message.Hello hello = reader.expect(Message.Hello.class);
        if (hello.oldestVersion() > Message.VERSION || hello.newestVersion() < Message.VERSION) {
            throw new ProtocolException("this Center speaks protocol version " + Message.VERSION + " only");
        }
        Message.Challenge challenge = new Message.Challenge(Message.VERSION, SharedSecret.nonce());
        writer.send(challenge);
        secret.check(reader.expect(Message.Proof.class).proof(), SharedSecret.Side.RELAY, hello, challenge);
        Source source = new Source(hello.relayId(), hello.journalId(), hello.centerName());
        Streams.State state = streams.takeOver(source, socket);
        welcome(source, state, secret.prove(SharedSecret.Side.CENTER, hello, challenge));
        socket.setSoTimeout(Math.max(hello.timeoutMs(), HANDSHAKE_TIMEOUT_MS));
        reader.allowBatches();
        long flushedNs = System.nanoTime();
        while (true) {
            answer(source, state, reader.read());
            if (!reader.hasFrame() || System.nanoTime() - flushedNs > MAX_ACK_DELAY_NS) {
                writer.flush();
                flushedNs = System.nanoTime();
            }
        }
    }

    private void welcome(Source source, Streams.State state, BinaryValue proof) throws Exception {
        synchronized (state) {
            Position stored = handler.position(source);
            state.position = stored != null ? stored : state.position;
            writer.write(new Message.Welcome(proof, state.position, state.recentRefusals.size()));
            for (Message.Refuse refusal : state.recentRefusals) {
                writer.write(refusal);
            }
            writer.flush();
        }
    }

    private void answer(Source source, Streams.State state, Message message) throws Exception {
        synchronized (state) {
            if (!socket.equals(state.owner.get())) {
                throw new SocketException("a newer connection has taken over");
            } else if (message instanceof Message.Data data) {
                take(source, state, data.batch());
            } else if (message instanceof Message.Missing missing) {
                handler.missing(source, missing.first(), missing.last());
                writer.write(new Message.Ack(missing.last()));
            } else if (message instanceof Message.Start start) {
                // The relay has stored what was repeated to it.
                state.recentRefusals.clear();
                if (start.diverged()) {
                    handler.diverged(source, start.after());
                    state.position = null;
                }
            } else if (message instanceof Message.Ping) {
                writer.write(new Message.Pong());
            } else {
                throw FrameReader.unexpected(message);
            }
        }
    }

    private void take(Source source, Streams.State state, SequencedBatch batch) throws Exception {
        if (state.position == null || batch.last() > state.position.sequence()) {
            Delivery delivery = new Delivery(source, batch, events);
            handler.receive(delivery);
            state.position = batch.position();
            List<Message.Refuse> refusals = delivery.refusals();
            refusals.forEach(state::remember);
            for (Message.Refuse refusal : refusals) {
                writer.write(refusal);
            }
        }
        writer.write(new Message.Ack(batch.last()));
    }
}
