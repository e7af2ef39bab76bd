package dev.relay.client.center;

import dev.relay.api.command.CommandDefinition;
import dev.relay.api.event.Batch;
import dev.relay.api.event.Event;
import dev.relay.api.event.EventKind;
import dev.relay.api.link.Request;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A relay's sessions and commands, as its watch tells them. The connection's thread changes it; any may look. */
final class RosterCopy {
    private final Map<String, LiveSession> sessions = new LinkedHashMap<>();
    private final Map<String, Map<String, @Nullable Object>> commands = new LinkedHashMap<>();
    private volatile List<LiveSession> shownSessions = List.of();
    private volatile List<LiveCommand> shownCommands = List.of();

    List<LiveSession> sessions() {
        return shownSessions;
    }

    List<LiveCommand> commands() {
        return shownCommands;
    }

    /** Takes a chunk, and returns whether that ended an update, which then shows. */
    boolean take(Batch chunk) {
        for (Event event : chunk.events()) {
            String id = String.valueOf(event.id());
            Map<String, @Nullable Object> fields = event.fields();
            boolean gone = event.kind() == EventKind.DELETE;
            if (event.type().equals(Request.Watch.SESSION)) {
                sessions.compute(
                        id,
                        (key, old) -> gone
                                ? null
                                : new LiveSession(
                                        Long.parseLong(id),
                                        String.valueOf(fields.get("login")),
                                        String.valueOf(fields.get("feed")),
                                        String.valueOf(fields.get("remote"))));
            } else if (event.type().equals(Request.Watch.COMMAND)) {
                commands.compute(id, (key, old) -> gone ? null : fields);
            }
        }
        if (chunk.size() == 0) {
            show();
        }
        return chunk.size() == 0;
    }

    private void show() {
        List<LiveCommand> offered = new ArrayList<>();
        commands.forEach((key, attributes) -> {
            String[] parts = key.split("/", 2);
            LiveSession session = sessions.get(parts[0]);
            if (session != null) {
                offered.add(new LiveCommand(session, new CommandDefinition(parts[1], attributes)));
            }
        });
        shownSessions = List.copyOf(sessions.values());
        shownCommands = List.copyOf(offered);
    }
}
