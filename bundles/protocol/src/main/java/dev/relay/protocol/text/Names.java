package dev.relay.protocol.text;

import dev.relay.api.event.EventKind;

/** Which field names a line can hold without backticks. */
final class Names {
    private static final boolean[] BARE = new boolean[256];

    static {
        for (int c = 0; c < 128; c++) {
            BARE[c] = Character.isLetterOrDigit(c) || c == '_' || c == '.';
        }
    }

    private Names() {}

    static boolean isBare(byte character) {
        return BARE[character & 0xFF];
    }

    static boolean isReserved(EventKind kind, int key) {
        return key == 'T' || key == 'I' || (key == 'E' && kind == EventKind.UPSERT);
    }

    static boolean isBare(byte[] name) {
        for (byte character : name) {
            if (!isBare(character)) {
                return false;
            }
        }
        return name.length > 0;
    }

    static boolean needsBackticks(EventKind kind, byte[] name) {
        return !isBare(name) || (name.length == 1 && isReserved(kind, name[0]));
    }
}
