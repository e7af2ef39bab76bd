package dev.relay.testkit;

import dev.relay.api.command.CommandHandler;
import dev.relay.api.event.Event;
import dev.relay.api.feed.SessionClosedException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** What a journal would hold. Thread-safe. */
final class Store {
    private static final int MAX_EVENTS = 1_000_000;

    final Map<String, CommandHandler> commands = new ConcurrentHashMap<>();

    private final List<Event> events = new ArrayList<>();
    private final List<String> rejections = new ArrayList<>();
    private final Map<String, byte[]> positions = new HashMap<>();
    private int crashAt = Integer.MAX_VALUE;

    /** Refuses every commit once it holds so many events. */
    synchronized void crashAt(int size) {
        crashAt = size;
    }

    synchronized void add(List<Event> more, List<String> reasons, @Nullable String source, byte @Nullable [] position) {
        if (events.size() >= Math.min(crashAt, MAX_EVENTS)) {
            throw new SessionClosedException("the harness takes no more");
        }
        events.addAll(more);
        rejections.addAll(reasons);
        if (source != null && position != null) {
            positions.put(source, position.clone());
        }
    }

    synchronized byte @Nullable [] position(@Nullable String source) {
        return positions.get(source);
    }

    synchronized int size() {
        return events.size();
    }

    synchronized List<Event> events() {
        return List.copyOf(events);
    }

    synchronized List<String> rejections() {
        return List.copyOf(rejections);
    }
}
