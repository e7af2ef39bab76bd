package dev.relay.protocol.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.relay.api.event.BatchWriter;
import dev.relay.api.event.Event;
import java.time.Instant;
import java.time.InstantSource;

/** Parses single lines for the tests, at a fixed time. */
final class Parsing {
    static final long NOW = 1_700_000_000_000L;

    final LineParser parser = new LineParser(4096, 255, InstantSource.fixed(Instant.ofEpochMilli(NOW)));
    private final BatchWriter writer = new BatchWriter();

    Event event(String line) throws LineException {
        return event(line.getBytes(UTF_8));
    }

    /** Returns null for a line that is no event. */
    Event event(byte[] line) throws LineException {
        writer.clear();
        if (!parser.start(line, 0, line.length)) {
            return null;
        } else if (!parser.isEvent()) {
            parser.readFields();
            return null;
        }
        parser.readEvent(writer, "me");
        parser.finish(writer);
        return writer.batch().events().get(0);
    }

    Object value(String text) throws LineException {
        return event("O|T=\"t\"|v=" + text).fields().get("v");
    }
}
