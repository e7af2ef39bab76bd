package dev.relay.benchmarks;

import dev.relay.api.event.Batch;
import dev.relay.api.event.BatchWriter;
import dev.relay.api.event.EventReader;
import dev.relay.client.center.CenterServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.locks.LockSupport;

/** A Center on the Center library. */
final class ProtocolSink extends Sink {
    private final CenterServer server;
    private final BatchWriter copy = new BatchWriter();
    private volatile boolean stuck;

    ProtocolSink() {
        try {
            server = CenterServer.onPort(0).start(delivery -> {
                while (stuck) {
                    LockSupport.parkNanos(100_000_000);
                }
                copy.clear();
                for (EventReader event = delivery.reader(); event.next(); ) {
                    copy.write(event);
                }
                Batch batch = copy.batch();
                keep(batch.array(), batch.offset(), batch.length(), batch.size());
            });
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void stopReading() {
        stuck = true;
    }

    @Override
    String address() {
        return "127.0.0.1:" + server.port();
    }

    @Override
    Batch decode(byte[] bytes, int from, int to) {
        return Batch.wrap(bytes, from, to - from);
    }

    @Override
    public void close() {
        server.close();
        stuck = false;
    }
}
