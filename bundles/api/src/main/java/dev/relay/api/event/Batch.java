package dev.relay.api.event;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/**
 * A run of encoded events that can be decoded without any other batch. The same bytes are journaled and sent.
 *
 * <p>A batch is a view of an array that its owner reuses: one that is passed to you is valid until the call returns.
 * Keep a {@link #copy()}.
 */
public final class Batch {
    /** No batch is longer than this. */
    public static final int MAX_BYTES = 16 << 20;

    public static final Batch EMPTY = new BatchWriter().batch();

    private final byte[] array;
    private final int offset;
    private final int length;
    private final int size;

    private Batch(byte[] array, int offset, int length, int size) {
        this.array = array;
        this.offset = offset;
        this.length = length;
        this.size = size;
    }

    /**
     * Views bytes as a batch. Only the header is checked here; an {@link EventReader} checks the rest as it goes.
     *
     * @throws MalformedBatchException if they do not start like one
     */
    public static Batch wrap(byte[] array, int offset, int length) {
        Objects.checkFromIndexSize(offset, length, array.length);
        if (length < BatchFormat.HEADER_BYTES) {
            throw new MalformedBatchException("it has no header");
        }
        if (array[offset] != BatchFormat.VERSION) {
            throw new MalformedBatchException("format version " + (array[offset] & 0xFF) + " is unknown");
        }
        int size = (int) BatchFormat.INT.get(array, offset + 1);
        if (size < 0 || size > length) {
            throw new MalformedBatchException("it cannot hold " + size + " entries");
        }
        return new Batch(array, offset, length, size);
    }

    public static Batch of(String login, List<Event> events) {
        BatchWriter writer = new BatchWriter().login(login);
        events.forEach(writer::write);
        return writer.batch();
    }

    /** Returns the number of entries, each of which takes one sequence number. */
    public int size() {
        return size;
    }

    public byte[] array() {
        return array;
    }

    public int offset() {
        return offset;
    }

    public int length() {
        return length;
    }

    public Batch copy() {
        return new Batch(Arrays.copyOfRange(array, offset, offset + length), 0, length, size);
    }

    /** Decodes every event into objects. For speed, keep an {@link EventReader} instead. */
    public List<Event> events() {
        List<Event> events = new ArrayList<>();
        for (EventReader reader = new EventReader().reset(this); reader.next(); ) {
            events.add(reader.toEvent());
        }
        return events;
    }
}
