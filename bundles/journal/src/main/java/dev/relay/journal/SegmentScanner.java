package dev.relay.journal;

import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Reads the intact frames of one segment in order, and passes over whatever lies between them. Damage thus shows as a
 * jump in sequence numbers. It has a file handle of its own, and is for one thread.
 */
final class SegmentScanner implements Closeable {
    private static final int BUFFER_BYTES = 256 << 10;

    private final Disk.OpenFile file;
    private final Frame frame = new Frame();
    private byte[] buffer = new byte[BUFFER_BYTES];
    private long bufferStart;
    private int bufferLength;
    private long offset;
    private long expected;

    SegmentScanner(Disk disk, String name, long first) throws IOException {
        file = disk.read(name);
        expected = first;
        try {
            offset = Block.SEGMENT_HEAD.length(file, name);
        } catch (IOException e) {
            file.close();
            throw e;
        }
    }

    /** Returns the next frame that ends within {@code limit} bytes, valid until the next call; null if none does. */
    @Nullable
    Frame next(long limit) throws IOException {
        while (load(Frame.HEADER_BYTES, limit)) {
            if (frame.first() < expected || !frame.headerIsIntact()) {
                offset++;
                continue;
            }
            int length = frame.length();
            if (!load(length, limit)) {
                return null;
            }
            offset += length;
            if (frame.bodyIsIntact()) {
                expected = frame.last() + 1;
                return frame;
            }
        }
        return null;
    }

    /** Returns where the head, or the frame that was just returned, ends. */
    long offset() {
        return offset;
    }

    @Override
    public void close() throws IOException {
        file.close();
    }

    /** Points the frame at {@code length} bytes from the offset on, if the file has them. */
    private boolean load(int length, long limit) throws IOException {
        if (offset + length > limit) {
            return false;
        }
        if (offset + length > bufferStart + bufferLength) {
            if (buffer.length != Math.max(length, BUFFER_BYTES)) {
                buffer = new byte[Math.max(length, BUFFER_BYTES)];
            }
            bufferStart = offset;
            bufferLength = 0;
            bufferLength = file.read(offset, buffer, 0, (int) Math.min(buffer.length, limit - offset));
        }
        frame.at(buffer, (int) (offset - bufferStart));
        return offset + length <= bufferStart + bufferLength;
    }
}
