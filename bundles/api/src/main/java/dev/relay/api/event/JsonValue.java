package dev.relay.api.event;

/** A JSON document. Whoever makes one vouches that it is well formed. */
public record JsonValue(String text) {
    @Override
    public String toString() {
        return text;
    }
}
