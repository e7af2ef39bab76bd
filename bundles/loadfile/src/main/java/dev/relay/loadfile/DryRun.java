package dev.relay.loadfile;

import dev.relay.api.event.BatchWriter;
import dev.relay.api.event.EventReader;
import dev.relay.formats.RowFile;
import dev.relay.formats.table.TableException;
import dev.relay.protocol.text.LineWriter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Says how a file would be read. */
final class DryRun {
    private static final int ROWS = 10;
    private static final int MAX_ROW_CHARS = 500;

    private DryRun() {}

    static String describe(RowFile rows, RowEvents events) throws IOException {
        List<String> lines = new ArrayList<>();
        rows.layout().forEach((what, value) -> lines.add(what + ": " + value));
        if (!rows.columns().isEmpty()) {
            lines.add("Columns:");
            rows.columns().forEach(column -> lines.add("  " + column.name() + ": " + column.type()));
        }
        rows.notes().forEach(note -> lines.add("Note: " + note));
        lines.add("First rows:");
        for (int row = 0; row < ROWS; row++) {
            try {
                if (!rows.next()) {
                    break;
                }
                lines.add("  " + lineOf(events));
            } catch (TableException bad) {
                lines.add("  rejected: " + bad.getMessage());
            }
        }
        return String.join("\n", lines);
    }

    private static String lineOf(RowEvents events) throws TableException {
        BatchWriter out = new BatchWriter();
        events.write(out);
        EventReader event = new EventReader().reset(out.batch());
        event.next();
        String line = new LineWriter().toLine(event);
        return line.length() <= MAX_ROW_CHARS ? line : line.substring(0, MAX_ROW_CHARS) + "...";
    }
}
