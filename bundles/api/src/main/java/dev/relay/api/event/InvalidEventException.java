package dev.relay.api.event;

/** An event cannot be written. The message says why, in words fit for a dead letter. */
public final class InvalidEventException extends IllegalArgumentException {
    private static final long serialVersionUID = 1;

    public InvalidEventException(String message) {
        super(message);
    }
}
