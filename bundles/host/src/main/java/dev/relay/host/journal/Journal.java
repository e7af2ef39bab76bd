package dev.relay.host.journal;

import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * An ordered store of batches, with the Centers' cursors and the sources' positions. Sequence numbers start at 1; a
 * batch takes one per entry, or one if it has none. One thread appends; everything else is thread-safe. Once the
 * journal is closed, calls that need the disk throw {@link JournalClosedException}.
 */
public interface Journal extends Closeable {
    UUID id();

    /** Returns the last sequence number that readers can see; 0 if there was none. */
    long last();

    /**
     * Appends as many of the batches as fit under the cap, in order, and makes them safe with one sync.
     *
     * @return how many were appended; 0 means that the journal is full
     * @throws IOException if none was appended; the call may be repeated
     */
    int append(List<Append> batches) throws IOException;

    /** Opens a reader at the batch that holds {@code sequence}. */
    JournalReader reader(long sequence);

    byte @Nullable [] position(String source);

    int positionCount();

    /** Returns the openings that wrote batches, oldest first, and then the present one. Old ones are forgotten. */
    List<Epoch> epochs();

    Map<String, Cursor> cursors();

    /** Gives a Center a cursor at the end, unless it has one. It is on disk before the next batch is. */
    Cursor addCursor(String center);

    /** Moves a cursor, if it exists. It reaches the disk with a later {@link #maintain()}. */
    void moveCursor(String center, Cursor cursor);

    void removeCursor(String center);

    /** Stores cursors and applies retention. Call it about once a second. */
    void maintain() throws IOException;

    JournalState state();

    /** Reads all segments that hold {@code sequence} or later ones, and returns the damage that is known then. */
    List<Damage> verify(long sequence) throws IOException;

    /** Lets readers pass the damage that is known, for good, and returns it. */
    List<Damage> skipDamage() throws IOException;

    DeadLetters deadLetters();
}
