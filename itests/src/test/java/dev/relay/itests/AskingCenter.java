package dev.relay.itests;

import static org.awaitility.Awaitility.await;

import dev.relay.api.datasource.Datasource;
import dev.relay.api.datasource.Operation;
import dev.relay.api.event.Event;
import dev.relay.api.link.RequestException;
import dev.relay.client.center.CenterHandler;
import dev.relay.client.center.CenterServer;
import dev.relay.client.center.ConnectedRelay;
import dev.relay.client.center.Delivery;
import dev.relay.client.center.Snapshot;
import dev.relay.harness.Ports;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

/** A Center that makes requests, and keeps what comes to it, in order. */
final class AskingCenter implements CenterHandler, AutoCloseable {
    /** Events and snapshots. */
    final List<Object> stream = Collections.synchronizedList(new ArrayList<>());

    final List<Long> replayedFrom = new CopyOnWriteArrayList<>();
    final int port = Ports.free();
    private CenterServer server;

    AskingCenter() throws IOException {
        start();
    }

    void start() throws IOException {
        server = CenterServer.onPort(port).start(this);
    }

    String address() {
        return "127.0.0.1:" + port;
    }

    ConnectedRelay relay() {
        return await().until(server::relays, relays -> relays.size() == 1).get(0);
    }

    List<Event> events() {
        return List.copyOf(stream).stream()
                .filter(Event.class::isInstance)
                .map(Event.class::cast)
                .toList();
    }

    List<Event> awaitEvents(int count) {
        return await().until(this::events, events -> events.size() >= count);
    }

    List<Map<String, Object>> rows(Datasource datasource, Operation operation)
            throws RequestException, InterruptedException {
        List<Map<String, Object>> rows = new ArrayList<>();
        relay().query(datasource, operation, rows::add);
        return rows;
    }

    List<Map<String, Object>> query(Datasource datasource, String query, Object... parameters)
            throws RequestException, InterruptedException {
        return rows(datasource, Operation.query(query, parameters));
    }

    long upload(Datasource datasource, String table, Stream<Map<String, Object>> rows)
            throws RequestException, InterruptedException {
        return relay().upload(datasource, Operation.upload(table), rows.iterator())
                .count();
    }

    /** Takes names and values in turn. */
    static Map<String, Object> row(Object... pairs) {
        Map<String, Object> row = new LinkedHashMap<>();
        for (int i = 0; i < pairs.length; i += 2) {
            row.put((String) pairs[i], pairs[i + 1]);
        }
        return row;
    }

    @Override
    public void receive(Delivery delivery) {
        if (delivery.isReplay()) {
            replayedFrom.add(delivery.firstSequence());
        }
        stream.addAll(delivery.events());
    }

    @Override
    public void snapshot(Snapshot snapshot) {
        stream.add(snapshot);
    }

    @Override
    public void close() {
        server.close();
    }
}
