package dev.relay.protocol.text;

/**
 * Values as a batch holds them: a tag, which is the ordinal of their {@link FieldType}, and then their bytes. {@link LineWriter} steps through them
 * itself, since the event's reader would first note where each one is.
 */
final class Encoded {
    static final byte BOOLEAN = 1;
    static final byte INT = 2;
    static final byte LONG = 3;
    static final byte FLOAT = 4;
    static final byte DOUBLE = 5;
    static final byte STRING = 7;
    static final byte ENUM = 8;

    private Encoded() {}

    static int getInt(byte[] bytes, int at) {
        return Integer.reverseBytes((int) Words.getPadded(bytes, at));
    }

    static long getLong(byte[] bytes, int at) {
        return Long.reverseBytes(Words.get(bytes, at));
    }
}
