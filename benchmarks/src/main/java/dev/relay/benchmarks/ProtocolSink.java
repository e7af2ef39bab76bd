package dev.relay.benchmarks;

import dev.relay.api.event.EventReader;
import dev.relay.client.center.CenterServer;
import java.io.IOException;

/** A Center on the Center library. */
final class ProtocolSink extends Sink {
    private final CenterServer server;

    ProtocolSink() throws IOException {
        server = CenterServer.onPort(0).start(delivery -> {
            Arrivals run = arrivals;
            long nowNs = System.nanoTime();
            for (EventReader event = delivery.reader(); event.next(); ) {
                run.row(event.getInt(0), nowNs);
            }
        });
    }

    @Override
    String address() {
        return "127.0.0.1:" + server.port();
    }

    @Override
    public void close() {
        server.close();
    }
}
