package dev.relay.protocol.text;

import dev.relay.api.event.Shape;
import org.jspecify.annotations.Nullable;

/**
 * What lines of one kind have in common: all the text between their values. A publisher's lines nearly always repeat it byte for
 * byte, so it is compared a word at a time, and no name is read again. Immutable.
 */
final class Template {
    private static final int MAX_BYTES = 2048;

    final char type;
    final Shape shape;

    /** The place of the id among the values; -1 if there is none. */
    final int idPlace;

    /** The length of the text before each value, and last of that after them all. */
    private final int[] lengths;

    /** Where each text starts in {@code words}. */
    private final int[] starts;

    private final long[] words;

    private Template(char type, Shape shape, int idPlace, int[] lengths, int[] starts, long[] words) {
        this.type = type;
        this.shape = shape;
        this.idPlace = idPlace;
        this.lengths = lengths;
        this.starts = starts;
        this.words = words;
    }

    /**
     * Returns null for a line with very long names.
     *
     * @param edges where each text starts and ends in the line, in turn
     */
    static @Nullable Template of(char type, Shape shape, int idPlace, byte[] line, int[] edges) {
        int[] lengths = new int[edges.length / 2];
        int[] starts = new int[lengths.length + 1];
        for (int text = 0; text < lengths.length; text++) {
            lengths[text] = edges[2 * text + 1] - edges[2 * text];
            starts[text + 1] = starts[text] + (lengths[text] + 7) / 8;
        }
        if (starts[lengths.length] > MAX_BYTES / 8) {
            return null;
        }
        long[] words = new long[starts[lengths.length]];
        for (int text = 0; text < lengths.length; text++) {
            for (int i = 0; i < lengths[text]; i++) {
                words[starts[text] + i / 8] |= (line[edges[2 * text] + i] & 0xFFL) << (8 * (i % 8));
            }
        }
        return new Template(type, shape, idPlace, lengths, starts, words);
    }

    int values() {
        return lengths.length - 1;
    }

    /** Returns where the text before a value ends, if it is next in the line; else -1. */
    int skip(int place, byte[] line, int from, int end) {
        int to = from + lengths[place];
        if (to > end) {
            return -1;
        }
        int word = starts[place];
        int at = from;
        for (; to - at > 8; at += 8) {
            if (Words.get(line, at) != words[word++]) {
                return -1;
            }
        }
        return at == to || (Words.getPadded(line, at) ^ words[word]) << (64 - 8 * (to - at)) == 0 ? to : -1;
    }
}
