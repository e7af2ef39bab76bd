package dev.relay.protocol.center;

import dev.relay.api.event.Batch;
import java.util.zip.CRC32C;

/** The numbers of the wire format. A frame's kind is its channel, then its type, one byte each. */
final class Frames {
    static final int MAGIC = 0x524C5943; // RLYC
    /** The kind and the checksum, which the length counts along with the body. */
    static final int OVERHEAD_BYTES = 6;

    static final int MAX_HANDSHAKE_BYTES = 16 << 10;
    static final int MAX_BYTES = Batch.MAX_BYTES + 1024;
    static final int MAX_TEXT_CHARS = 1000;

    static final int HELLO = 0x0001;
    static final int CHALLENGE = 0x0002;
    static final int PROOF = 0x0003;
    static final int WELCOME = 0x0004;
    static final int ACK = 0x0005;
    static final int REFUSE = 0x0006;
    static final int PING = 0x0007;
    static final int PONG = 0x0008;
    static final int BYE = 0x0009;

    static final int ASK = 0x000A;
    static final int CHUNK = 0x000B;
    static final int CREDIT = 0x000C;
    static final int CANCEL = 0x000D;
    static final int END = 0x000E;
    static final int START = 0x0101;
    static final int DATA = 0x0102;
    static final int MISSING = 0x0103;

    private Frames() {}

    static int checksum(byte[] bytes, int from, int to) {
        CRC32C crc = new CRC32C();
        crc.update(bytes, from, to - from);
        return (int) crc.getValue();
    }
}
