package dev.relay.connector.file;

import static java.util.Objects.requireNonNull;

import java.io.EOFException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Matches the files that are there now with those that were being read. */
final class Tracker {
    /** How long a new file that starts like a known one is left alone, in case that one is about to be truncated. */
    private static final Duration COPY_TIME = Duration.ofSeconds(3);

    /** In the order in which they were first seen, which is that of reading. */
    private final List<Followed> files = new ArrayList<>();

    Tracker(List<Mark> marks) {
        marks.forEach(mark -> files.add(new Followed(mark)));
    }

    List<Followed> files() {
        return files;
    }

    List<Mark> marks() {
        return files.stream().flatMap(file -> Stream.ofNullable(file.mark)).toList();
    }

    /** Returns false, having changed nothing, if the files moved while they were looked at. */
    boolean follow(Glob glob) throws IOException {
        List<Glob.Found> listing = glob.list();
        Map<Long, Glob.Found> free = new LinkedHashMap<>();
        listing.forEach(file -> free.put(file.key(), file));
        Map<Followed, Glob.Found> places = new HashMap<>();
        for (Followed file : files) {
            Glob.Found same = free.get(
                    file.mark != null
                            ? file.mark.key()
                            : requireNonNull(file.found).key());
            if (same != null && (same.equals(file.found) || file.mark == null || holds(same, file.mark::fits))) {
                places.put(file, same);
                free.remove(same.key());
            }
        }
        for (Followed file : files) {
            if (!places.containsKey(file) && file.mark != null) {
                findCopy(file, file.mark, free, places);
            }
        }
        // To forget a file is for good, so the listing that lacks it must not have been caught in mid-rotation.
        if (places.size() < files.size() && !namesOf(listing).equals(namesOf(glob.list()))) {
            return false;
        }
        files.retainAll(places.keySet());
        places.forEach(Followed::moveTo);
        for (Glob.Found file : free.values()) {
            if (file.matches() && file.size() > 0 && !mayBeACopy(file)) {
                add(file);
            }
        }
        return true;
    }

    private void add(Glob.Found file) throws IOException {
        if (files.size() == Mark.MAX_FILES) {
            throw new IOException(
                    "more than the limit of " + Mark.MAX_FILES + " files match; move away those that have been read");
        }
        Followed followed = new Followed(null);
        followed.moveTo(file);
        files.add(followed);
    }

    private static void findCopy(Followed file, Mark mark, Map<Long, Glob.Found> free, Map<Followed, Glob.Found> places)
            throws IOException {
        List<Glob.Found> newestFirst = new ArrayList<>(free.values());
        Collections.reverse(newestFirst);
        for (Glob.Found other : newestFirst) {
            if (other.size() >= mark.offset() && holds(other, mark::fits)) {
                places.put(file, other);
                free.remove(other.key());
                return;
            }
        }
    }

    private boolean mayBeACopy(Glob.Found file) throws IOException {
        return Duration.between(file.modified().toInstant(), Instant.now())
                                .abs()
                                .compareTo(COPY_TIME)
                        < 0
                && holds(file, in -> {
                    for (Mark mark : marks()) {
                        if (mark.startsLike(in)) {
                            return true;
                        }
                    }
                    return false;
                });
    }

    private interface Check {
        boolean on(RandomAccessFile file) throws IOException;
    }

    private static boolean holds(Glob.Found file, Check check) throws IOException {
        try (RandomAccessFile in = new RandomAccessFile(file.path().toFile(), "r")) {
            return check.on(in);
        } catch (FileNotFoundException | EOFException e) {
            if (e instanceof FileNotFoundException && file.matches() && Files.exists(file.path())) {
                throw e;
            }
            return false;
        }
    }

    private static Map<Path, Long> namesOf(List<Glob.Found> listing) {
        return listing.stream().collect(Collectors.toMap(Glob.Found::path, Glob.Found::key));
    }
}
