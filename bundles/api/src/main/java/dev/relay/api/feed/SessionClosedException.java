package dev.relay.api.feed;

/** A session takes no more commits: it was closed or replaced, or its feed has stopped. */
public final class SessionClosedException extends IllegalStateException {
    private static final long serialVersionUID = 1;

    public SessionClosedException(String reason) {
        super(reason);
    }
}
