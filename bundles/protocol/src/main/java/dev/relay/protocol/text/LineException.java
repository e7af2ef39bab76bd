package dev.relay.protocol.text;

/** A line is refused. The message gives the column, if one is to blame, and the cause. */
public final class LineException extends Exception {
    private static final long serialVersionUID = 1;

    public LineException(String message) {
        // Bad input is no fault of the code, and may come a million times a second: no stack trace.
        super(message, null, false, false);
    }

    @Override
    public String getMessage() {
        return String.valueOf(super.getMessage());
    }
}
