package dev.relay.formats.table;

import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The rows of a file as cells of text, before any of them is taken for a header. */
interface Records extends Closeable {
    /**
     * Returns the next row's cells, which are valid until the next call; null at the end.
     *
     * @throws TableException if that row cannot be read; the next call goes on past it
     */
    @Nullable
    List<String> next() throws IOException;

    /** Returns the line on which that row starts. */
    long line();

    /** Returns the start of a row that could not be divided. */
    default String undivided() {
        return "";
    }
}
