package dev.relay.core.request;

import dev.relay.api.event.BatchWriter;
import dev.relay.api.link.Exchange;
import java.io.IOException;

/** Gathers a request's rows into chunks that are small enough to take turns with the stream. */
final class ChunkWriter {
    private static final int CHUNK_BYTES = 64 << 10;

    private final Exchange exchange;
    private final BatchWriter writer = new BatchWriter();

    ChunkWriter(Exchange exchange) {
        this.exchange = exchange;
    }

    BatchWriter writer() {
        return writer;
    }

    void sendIfFull() throws IOException, InterruptedException {
        if (writer.length() >= CHUNK_BYTES) {
            send();
        }
    }

    void send() throws IOException, InterruptedException {
        if (writer.size() > 0) {
            exchange.send(writer.batch());
            writer.clear();
        }
    }
}
