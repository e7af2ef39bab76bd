package dev.relay.formats.codec;

import static java.util.Objects.requireNonNull;

import dev.relay.api.event.BatchWriter;
import dev.relay.api.event.InvalidEventException;
import dev.relay.api.format.Codec;
import dev.relay.api.format.Message;
import dev.relay.api.plugin.Options;
import dev.relay.formats.table.Column;
import dev.relay.formats.table.ColumnType;
import dev.relay.formats.table.TableException;
import dev.relay.formats.table.TableOptions;
import dev.relay.formats.table.TableRows;
import dev.relay.formats.table.TableStream;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Makes an event of each row. A stream has one layout, found from its head; a separate message has its own. */
final class CsvCodec implements Codec {
    private final TableOptions options;
    private final RowBuilder row;
    private @Nullable TableStream stream;

    CsvCodec(Options options) {
        this.options = TableOptions.of(options);
        this.row = new RowBuilder(options);
    }

    @Override
    public int begin(byte[] head) {
        try {
            TableStream found = TableStream.inspect(head, false, options);
            stream = found;
            return found == null ? INCOMPLETE : found.firstRecord();
        } catch (IOException e) {
            throw new InvalidEventException(String.valueOf(e.getMessage()));
        }
    }

    @Override
    public int endOfRecord(byte[] bytes, int from, int to) {
        return requireNonNull(stream).end(bytes, from, to, true);
    }

    @Override
    public int endOfLine(byte[] bytes, int from, int to) {
        return requireNonNull(stream).end(bytes, from, to, false);
    }

    @Override
    public void decode(Message message, BatchWriter out) {
        byte[] payload = message.payload();
        if (payload == null) {
            row.tombstone(message, out);
            return;
        }
        try {
            TableStream table = stream != null ? stream : TableStream.inspect(payload, true, options);
            if (table == null) {
                throw new InvalidEventException(
                        "there is no row below the header; the option columns names those of rows without one");
            }
            try (TableRows rows = table.rows(payload, stream != null ? 0 : table.firstRecord())) {
                while (rows.next()) {
                    write(table.columns(), rows, message, out);
                }
            }
        } catch (IOException e) {
            // A record's lines count from its own start, which tells nobody anything.
            throw new InvalidEventException(
                    stream == null
                            ? String.valueOf(e.getMessage())
                            : String.valueOf(e.getMessage()).replaceFirst("^line \\d+[:,] ", ""));
        }
    }

    private void write(List<Column> columns, TableRows rows, Message message, BatchWriter out) throws TableException {
        row.start();
        for (int i = 0; i < columns.size(); i++) {
            String text = rows.text(i);
            if (!columns.get(i).type().equals(ColumnType.SKIP)) {
                row.put(columns.get(i).name(), rows.value(i), () -> text, out);
            }
        }
        row.finish(message, out);
    }
}
