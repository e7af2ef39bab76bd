package dev.relay.api.event;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** The constants of the layout that docs/formats.md describes. */
final class BatchFormat {
    static final int VERSION = 1;
    static final int HEADER_BYTES = 5;

    static final int SHAPE = 1;
    static final int LOGIN = 2;
    /** Records of this kind and above are entries: each takes a sequence number, known to the reader or not. */
    static final int FIRST_ENTRY = 16;

    static final int UPSERT = 16;
    static final int DELETE = 17;

    static final int HAS_ID = 1;
    static final int HAS_EXPIRY = 2;

    static final int MAX_DECIMAL_CHARS = 1000;

    static final VarHandle INT = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
    static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    private BatchFormat() {}
}
