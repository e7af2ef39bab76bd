package dev.relay.api.link;

/** A request was refused, or could not be finished. The message says why. */
public final class RequestException extends Exception {
    private static final long serialVersionUID = 1;

    public RequestException(String reason) {
        super(reason);
    }

    @Override
    public String getMessage() {
        return String.valueOf(super.getMessage());
    }
}
