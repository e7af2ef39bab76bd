package dev.relay.api.link;

import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * One connection to a destination. All calls but {@link #close} come from one thread, and may block. If one throws, or
 * the destination acknowledges nothing within the Center's timeout, the host closes the link and makes another.
 */
@ConsumerType
public interface CenterLink extends AutoCloseable {
    /** Connects, and returns the last batch of this journal that the destination holds; null if it cannot say. */
    @Nullable
    Position connect() throws Exception;

    /**
     * Announces that batches will follow from just past {@code after}.
     *
     * @param diverged whether the destination holds batches that the journal does not, as after a restore from backup,
     *     so that it must take sequence numbers which it has seen before
     */
    default void start(long after, boolean diverged) throws Exception {}

    /** Sends or buffers a batch, which is valid until the call returns. Sequence numbers rise, and may have gaps. */
    void send(SequencedBatch batch) throws Exception;

    /** Sends what is buffered. The host calls it whenever it has nothing more to send for now. */
    default void flush() throws Exception {}

    /**
     * Tells the destination that it will never get the events from {@code first} to {@code last}.
     *
     * @return true if {@code last} will be acknowledged; false if the destination has no way to be told
     */
    default boolean missing(long first, long last) throws Exception {
        return false;
    }

    /** Releases everything. It is called once, from another thread, and must make any blocked call return. */
    @Override
    void close();
}
