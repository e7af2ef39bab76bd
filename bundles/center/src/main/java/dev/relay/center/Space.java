package dev.relay.center;

import dev.relay.api.event.BinaryValue;
import dev.relay.api.event.EnumValue;
import dev.relay.api.event.JsonValue;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** The tables' share of the heap, by an estimate that errs on the high side. */
final class Space {
    private long maxBytes = Long.MAX_VALUE;
    private long usedBytes;
    private long lastRefusedBytes;
    private String refusal = "";

    static int sizeOf(@Nullable Object value) {
        if (value == null || value instanceof Boolean) {
            return 0;
        } else if (value instanceof String text) {
            return 48 + 2 * text.length();
        } else if (value instanceof BinaryValue binary) {
            return 40 + binary.length();
        } else if (value instanceof EnumValue || value instanceof JsonValue || value instanceof BigDecimal) {
            return 96 + 2 * value.toString().length();
        }
        return 24;
    }

    void limit(long bytes) {
        maxBytes = bytes;
        refusal = "the reference Center is at its size limit, center.max.size, of " + bytes + " bytes";
    }

    /** Takes the bytes if they are free, or gives them back if they are negative. */
    boolean take(long bytes) {
        if (bytes > 0 && bytes > maxBytes - usedBytes) {
            lastRefusedBytes = bytes;
            return false;
        }
        usedBytes += bytes;
        return true;
    }

    boolean isFull() {
        return lastRefusedBytes > Math.max(0, maxBytes - usedBytes);
    }

    String refusal() {
        return refusal;
    }
}
