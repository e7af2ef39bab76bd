package dev.relay.api.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.relay.api.event.InvalidEventException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A named value that travels beside a payload. Names may repeat, and the array must not change once it is made.
 *
 * @param value text is in UTF-8
 */
@SuppressWarnings("ArrayRecordComponent") // It is passed on, and never compared.
public record Header(String name, byte @Nullable [] value) {
    /** The header that holds a message's key, at brokers whose messages have none of their own. */
    public static final String KEY = "relayKey";

    public static Header of(String name, String text) {
        return new Header(name, text.getBytes(UTF_8));
    }

    /**
     * Returns the value, for a broker whose headers are text.
     *
     * @throws InvalidEventException if it would not arrive as it is
     */
    public String text() {
        byte[] bytes = value;
        String text = bytes == null ? "" : new String(bytes, UTF_8);
        if (!Arrays.equals(bytes, text.getBytes(UTF_8))) {
            throw new InvalidEventException("the header " + name + " is not text, which is all that this broker takes");
        }
        return text;
    }
}
