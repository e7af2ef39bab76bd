package dev.relay.connector.centerlink;

import dev.relay.api.event.Batch;
import dev.relay.api.event.InvalidEventException;
import dev.relay.api.link.Answer;
import dev.relay.api.link.Exchange;
import dev.relay.api.link.LinkContext;
import dev.relay.api.link.Request;
import dev.relay.protocol.center.Chunks;
import dev.relay.protocol.center.FrameReader;
import dev.relay.protocol.center.Message;
import dev.relay.protocol.center.Requests;
import java.io.IOException;
import java.net.ProtocolException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The requests that one connection has open. Its reading thread gives it their frames. */
final class Exchanges {
    private final LinkContext context;
    private final Chunks.Wire wire;
    private final Map<Long, Open> open = new ConcurrentHashMap<>();

    Exchanges(LinkContext context, Chunks.Wire wire) {
        this.context = context;
        this.wire = wire;
    }

    void take(Message.OfRequest message) throws IOException {
        Open exchange = open.get(message.request());
        if (message instanceof Message.Ask ask) {
            begin(ask);
        } else if (message instanceof Message.End) {
            throw FrameReader.unexpected(message);
        } else if (exchange == null) {
            return; // It crossed the request's end.
        } else if (message instanceof Message.Chunk chunk) {
            if (chunk.rows().length() > Requests.MAX_BYTES) {
                throw new ProtocolException("a chunk of an upload may have " + Requests.MAX_BYTES + " bytes");
            }
            exchange.chunks.arrived(chunk.rows());
        } else if (message instanceof Message.Credit) {
            exchange.chunks.credited();
        } else {
            exchange.cancelled.complete(null);
        }
    }

    private void begin(Message.Ask ask) throws IOException {
        if (open.containsKey(ask.request())) {
            throw new ProtocolException("request " + ask.request() + " is open already");
        }
        try {
            if (open.size() >= Requests.MAX_OPEN) {
                throw new IllegalArgumentException("a connection may have " + Requests.MAX_OPEN + " requests open");
            }
            Open exchange = new Open(ask.request(), Requests.request(ask.body()));
            open.put(ask.request(), exchange);
            context.serve(exchange);
        } catch (IllegalArgumentException e) {
            wire.send(
                    new Message.End(ask.request(), Requests.encode(new Answer.Failed(String.valueOf(e.getMessage())))));
        }
    }

    private final class Open implements Exchange {
        final Chunks chunks;
        final CompletableFuture<Void> cancelled = new CompletableFuture<>();
        private final long id;
        private final Request request;

        Open(long id, Request request) {
            this.id = id;
            this.request = request;
            this.chunks = new Chunks(id, wire);
        }

        @Override
        public Request request() {
            return request;
        }

        @Override
        public void send(Batch rows) throws IOException, InterruptedException {
            send(rows, 0, 0);
        }

        @Override
        public void send(Batch rows, long first, long timeMillis) throws IOException, InterruptedException {
            if (!chunks.send(first, timeMillis, rows)) {
                throw new IOException("the request has ended");
            }
        }

        @Override
        public @Nullable Batch receive() throws IOException, InterruptedException {
            Batch rows = chunks.take();
            if (rows == null) {
                throw new IOException("the request has ended");
            }
            return rows.size() == 0 ? null : rows;
        }

        @Override
        public void end(Answer answer) throws IOException {
            open.remove(id);
            chunks.close();
            Batch body;
            try {
                body = Requests.encode(answer);
            } catch (InvalidEventException e) {
                body = Requests.encode(new Answer.Failed("the answer cannot be sent: " + e.getMessage()));
            }
            wire.send(new Message.End(id, body));
        }

        @Override
        public CompletableFuture<Void> cancelled() {
            return cancelled;
        }
    }
}
