package dev.relay.journal;

import java.nio.file.NoSuchFileException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;

/** A folder in memory, for a journal that must write nothing to disk. */
final class MemoryDisk implements Disk {
    private static final class File implements OpenFile {
        private byte[] content = new byte[0];
        private int length;

        @Override
        public synchronized long size() {
            return length;
        }

        @Override
        public synchronized int read(long position, byte[] into, int offset, int wanted) {
            int from = (int) Math.min(position, length);
            int count = Math.min(wanted, length - from);
            System.arraycopy(content, from, into, offset, count);
            return count;
        }

        @Override
        public synchronized void write(long position, byte[] bytes, int offset, int count) {
            int end = Math.toIntExact(position + count);
            if (end > content.length) {
                content = Arrays.copyOf(content, end + end / 4);
            }
            System.arraycopy(bytes, offset, content, (int) position, count);
            length = Math.max(length, end);
        }

        @Override
        public synchronized void truncate(long size) {
            length = (int) Math.min(length, size);
            content = Arrays.copyOf(content, length);
        }

        @Override
        public void sync() {}

        @Override
        public void close() {}
    }

    private final Map<String, File> files = new ConcurrentSkipListMap<>();

    @Override
    public List<String> list() {
        return List.copyOf(files.keySet());
    }

    @Override
    public OpenFile read(String name) throws NoSuchFileException {
        return existing(name);
    }

    @Override
    public OpenFile write(String name) {
        return files.computeIfAbsent(name, key -> new File());
    }

    /** Only recovery asks, and this starts empty. */
    @Override
    public long modifiedMillis(String name) {
        return 0;
    }

    @Override
    public void rename(String from, String to) throws NoSuchFileException {
        files.put(to, existing(from));
        files.remove(from);
    }

    @Override
    public void delete(String name) {
        files.remove(name);
    }

    @Override
    public void syncFolder() {}

    @Override
    public void close() {
        files.clear();
    }

    private File existing(String name) throws NoSuchFileException {
        File file = files.get(name);
        if (file == null) {
            throw new NoSuchFileException(name);
        }
        return file;
    }
}
