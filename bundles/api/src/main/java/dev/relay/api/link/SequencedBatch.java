package dev.relay.api.link;

import dev.relay.api.event.Batch;

/**
 * A batch with its place in a journal. Its entries are numbered from {@code first}.
 *
 * @param epoch the random number of the opening of the journal that wrote the batch
 * @param last the sequence number that acknowledges the batch; a later entry never has it
 * @param timeMillis when the batch was journaled
 */
public record SequencedBatch(long epoch, long first, long last, long timeMillis, Batch batch) {
    /** Returns where a Center stands once it has taken this batch. */
    public Position position() {
        return new Position(epoch, last);
    }
}
