package dev.relay.api.event;

/** Text from a small set of values, which a Center may store as a code. */
public record EnumValue(String text) {
    @Override
    public String toString() {
        return text;
    }
}
