package dev.relay.formats.table;

import java.io.IOException;

/** A file, or one row of it, cannot be read as a table. The message gives the line, if one is to blame, and the cause. */
public final class TableException extends IOException {
    private static final long serialVersionUID = 1;

    public TableException(String message) {
        super(message);
    }

    @Override
    public String getMessage() {
        return String.valueOf(super.getMessage());
    }
}
