package dev.relay.api.format;

import org.jspecify.annotations.Nullable;

/**
 * One record as a source has it. The arrays must not change once it is made.
 *
 * @param topic where it came from; the object type of its events, unless the format's options give another
 * @param key the id of its events, likewise
 * @param payload null for a tombstone, which deletes the row with that key
 */
@SuppressWarnings("ArrayRecordComponent") // It is passed on, and never compared.
public record Message(String topic, byte @Nullable [] key, byte @Nullable [] payload) {
    public static Message of(String topic, byte[] payload) {
        return new Message(topic, null, payload);
    }
}
