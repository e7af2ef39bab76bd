package dev.relay.client.center;

import dev.relay.api.link.Position;
import dev.relay.protocol.center.Message;
import java.net.Socket;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** What a server remembers of each source between its connections. Thread-safe. */
final class Streams {
    private static final int MAX_SOURCES = 10_000;
    private static final int MAX_REFUSALS = 10_000;

    /** One source. Its fields are guarded by its monitor, which is also held across calls into the handler. */
    static final class State {
        /** The newest connection, which alone may give the handler batches. */
        final AtomicReference<@Nullable Socket> owner = new AtomicReference<>();
        /** Repeated at each connection, in case they were lost with the one before. */
        final Deque<Message.Refuse> recentRefusals = new ArrayDeque<>();

        @Nullable
        Position position;

        void remember(Message.Refuse refusal) {
            if (recentRefusals.size() == MAX_REFUSALS) {
                recentRefusals.remove();
            }
            recentRefusals.add(refusal);
        }
    }

    private final Map<String, State> byKey = new LinkedHashMap<>(16, 0.75f, true);

    /** Makes the socket the source's connection, and closes any older one. */
    synchronized State takeOver(Source source, Socket socket) {
        State state = byKey.computeIfAbsent(source.key(), key -> new State());
        if (byKey.size() > MAX_SOURCES) {
            byKey.remove(byKey.keySet().iterator().next());
        }
        Socket older = state.owner.getAndSet(socket);
        if (older != null) {
            CenterServer.closeQuietly(older);
        }
        return state;
    }
}
