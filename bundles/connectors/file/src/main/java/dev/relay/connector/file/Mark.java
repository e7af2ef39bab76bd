package dev.relay.connector.file;

import java.io.EOFException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32C;

/**
 * How far one file has been read, and enough of what was read to know the file again under any name.
 *
 * @param key the inode that it had last, which is only a hint
 * @param head the checksum of its first bytes, and {@code tail} of those before the offset
 * @param shown how many bytes its codec was shown to find its layout
 * @param skipping whether the offset is inside a record that was too long
 */
record Mark(long key, long offset, int head, int tail, int shown, boolean skipping) {
    static final int MAX_FILES = 2000;

    /** In place of {@code shown}: the file is not of the format, and is passed over. */
    static final int UNREADABLE = -1;

    static final int SAMPLE_BYTES = 1024;
    private static final int BYTES = 29;
    private static final byte VERSION = 1;

    static Mark at(RandomAccessFile file, long key, long offset, int shown, boolean skipping) throws IOException {
        return new Mark(
                key, offset, checksum(file, Math.min(offset, SAMPLE_BYTES)), checksum(file, offset), shown, skipping);
    }

    static byte[] encode(List<Mark> marks) {
        ByteBuffer out = ByteBuffer.allocate(1 + BYTES * marks.size()).put(VERSION);
        marks.forEach(mark -> out.putLong(mark.key)
                .putLong(mark.offset)
                .putInt(mark.head)
                .putInt(mark.tail)
                .putInt(mark.shown)
                .put((byte) (mark.skipping ? 1 : 0)));
        return out.array();
    }

    static List<Mark> decode(byte[] position) throws IOException {
        ByteBuffer in = ByteBuffer.wrap(position);
        if (position.length % BYTES != 1 || in.get() != VERSION) {
            throw new IOException("the stored position is of a later version of the file feed");
        }
        List<Mark> marks = new ArrayList<>();
        while (in.hasRemaining()) {
            marks.add(new Mark(in.getLong(), in.getLong(), in.getInt(), in.getInt(), in.getInt(), in.get() != 0));
        }
        return marks;
    }

    /**
     * Returns the mark so many bytes on. It goes by the bytes that were read, since the file may have changed since.
     *
     * @param before those that {@code tail} is the checksum of
     */
    Mark after(byte[] before, byte[] read, int count, boolean stillSkipping) {
        byte[] all = ByteBuffer.allocate(before.length + count)
                .put(before)
                .put(read, 0, count)
                .array();
        int sampled = Math.min(all.length, SAMPLE_BYTES);
        return new Mark(
                key,
                offset + count,
                offset < SAMPLE_BYTES ? checksum(all, 0, sampled) : head,
                checksum(all, all.length - sampled, sampled),
                shown,
                stillSkipping);
    }

    Mark in(long otherKey) {
        return new Mark(otherKey, offset, head, tail, shown, skipping);
    }

    boolean fits(RandomAccessFile file) throws IOException {
        try {
            return equals(at(file, key, offset, shown, skipping));
        } catch (EOFException shorter) {
            return false;
        }
    }

    /** Tells whether a file starts as this one did, as a copy of it does even before it is complete. */
    boolean startsLike(RandomAccessFile file) throws IOException {
        return file.length() >= Math.min(offset, SAMPLE_BYTES)
                && checksum(file, Math.min(offset, SAMPLE_BYTES)) == head;
    }

    private static int checksum(RandomAccessFile file, long end) throws IOException {
        byte[] sample = new byte[(int) Math.min(end, SAMPLE_BYTES)];
        file.seek(end - sample.length);
        file.readFully(sample);
        return checksum(sample, 0, sample.length);
    }

    private static int checksum(byte[] bytes, int from, int count) {
        CRC32C crc = new CRC32C();
        crc.update(bytes, from, count);
        return (int) crc.getValue();
    }
}
