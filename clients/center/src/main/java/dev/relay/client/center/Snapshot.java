package dev.relay.client.center;

import dev.relay.api.event.Batch;
import dev.relay.api.event.Event;
import java.util.List;

/**
 * The current rows of a relay's snapshot types. The stream has come exactly to {@code sequence}, and goes on from there.
 *
 * @param types those whose rows from this source the snapshot replaces, whether or not it has any
 * @param batches one upsert for each row, oldest first; they may be kept
 */
public record Snapshot(
        Source source,
        List<String> types,
        long sequence,
        List<Batch> batches,
        List<LiveSession> sessions,
        List<LiveCommand> commands) {
    public long size() {
        return batches.stream().mapToLong(Batch::size).sum();
    }

    public List<Event> rows() {
        return batches.stream().flatMap(batch -> batch.events().stream()).toList();
    }
}
