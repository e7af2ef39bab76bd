package dev.relay.api.event;

/** Bytes do not follow the batch format. */
public final class MalformedBatchException extends IllegalArgumentException {
    private static final long serialVersionUID = 1;

    MalformedBatchException(String cause) {
        super("malformed batch: " + cause);
    }
}
