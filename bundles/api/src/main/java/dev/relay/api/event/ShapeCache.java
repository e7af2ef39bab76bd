package dev.relay.api.event;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Decodes shapes, and remembers recent ones so that a stream of batches yields the same objects again. */
final class ShapeCache {
    private static final int MAX_CACHED_BYTES = 8192;

    private final @Nullable Shape[] recent = new Shape[128];
    private final ByteSource in = new ByteSource();

    Shape decode(byte[] bytes, int from, int to) {
        int hash = 0;
        for (int i = from; i < to; i++) {
            hash = 31 * hash + bytes[i];
        }
        int bucket = (hash ^ (hash >>> 16)) & (recent.length - 1);
        Shape shape = recent[bucket];
        if (shape == null || !Arrays.equals(shape.encoded(), 0, shape.encoded().length, bytes, from, to)) {
            shape = parse(bytes, from, to);
            recent[bucket] = to - from <= MAX_CACHED_BYTES ? shape : null;
        }
        return shape;
    }

    private Shape parse(byte[] bytes, int from, int to) {
        in.reset(bytes, from, to);
        String type = in.getText();
        List<String> names = new ArrayList<>();
        for (int left = in.getVarint(); left > 0; left--) {
            names.add(in.getText());
        }
        try {
            return Shape.of(type, names);
        } catch (InvalidEventException e) {
            throw new MalformedBatchException(String.valueOf(e.getMessage()));
        }
    }
}
