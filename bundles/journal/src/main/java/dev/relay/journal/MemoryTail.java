package dev.relay.journal;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * The newest frames, in chunks that are reused, so that a Center which keeps up never touches the disk and a busy relay
 * allocates nothing. One thread at a time changes it; readers copy frames out under its lock.
 */
final class MemoryTail {
    /** A run of frames. It is sealed by the start of the next. */
    static final class Chunk {
        final byte[] bytes;
        final long first;
        int length;
        long last;
        private @Nullable Chunk next;
        private boolean gone;

        private Chunk(byte[] bytes, long first) {
            this.bytes = bytes;
            this.first = first;
        }
    }

    /** A reader's place in the tail, and its copy of the frame that it read last. */
    static final class Place {
        private final Frame frame = new Frame();
        private byte[] copy = new byte[0];
        private @Nullable Chunk chunk;
        private int offset;
    }

    private final int chunkBytes;
    private final IntFunction<byte[]> memory;
    private final Deque<Chunk> chunks = new ArrayDeque<>();
    private final Deque<byte[]> spare = new ArrayDeque<>();
    private long bytes;
    private long usedBytes;

    MemoryTail(int chunkBytes, IntFunction<byte[]> memory) {
        this.memory = memory;
        this.chunkBytes = chunkBytes;
    }

    synchronized void add(Frame frame) {
        Chunk newest = chunks.peekLast();
        if (newest == null || frame.length() > newest.bytes.length - newest.length) {
            Chunk fresh = new Chunk(array(frame.length()), frame.first());
            if (newest != null) {
                newest.next = fresh;
            }
            newest = fresh;
            chunks.add(newest);
            bytes += newest.bytes.length;
        }
        frame.copyTo(newest.bytes, newest.length);
        newest.length += frame.length();
        newest.last = frame.last();
        usedBytes += frame.length();
    }

    synchronized @Nullable Chunk oldest() {
        return chunks.peekFirst();
    }

    synchronized void removeOldest() {
        Chunk chunk = chunks.removeFirst();
        chunk.gone = true;
        chunk.next = null;
        bytes -= chunk.bytes.length;
        usedBytes -= chunk.length;
        if (chunk.bytes.length == chunkBytes && spare.size() < 32) {
            spare.push(chunk.bytes);
        }
    }

    /** Returns the memory that the chunks take. */
    synchronized long bytes() {
        return bytes;
    }

    /** Returns the length of all frames. */
    synchronized long usedBytes() {
        return usedBytes;
    }

    /** Returns the oldest sequence number here, or {@code otherwise} if there is none. */
    synchronized long first(long otherwise) {
        return chunks.isEmpty() ? otherwise : chunks.getFirst().first;
    }

    /** Returns a copy of the frame that holds {@code sequence}, or null if it is not here. */
    synchronized @Nullable Frame read(long sequence, Place place) {
        if (sequence < first(Long.MAX_VALUE)) {
            return null;
        }
        Chunk chunk = place.chunk == null || place.chunk.gone ? chunks.getFirst() : place.chunk;
        while (chunk != null && chunk.last < sequence) {
            chunk = chunk.next;
        }
        if (chunk == null) {
            return null;
        }
        Frame frame = place.frame;
        int offset = chunk.equals(place.chunk) ? place.offset : 0;
        while (frame.at(chunk.bytes, offset).last() < sequence) {
            offset += frame.length();
        }
        place.chunk = chunk;
        place.offset = offset + frame.length();
        if (place.copy.length != Math.max(frame.length(), chunkBytes)) {
            place.copy = new byte[Math.max(frame.length(), chunkBytes)];
        }
        frame.copyTo(place.copy, 0);
        return frame.at(place.copy, 0);
    }

    private byte[] array(int least) {
        return least > chunkBytes || spare.isEmpty() ? memory.apply(Math.max(least, chunkBytes)) : spare.pop();
    }
}
