package dev.relay.admin.shell;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import dev.relay.api.event.JsonValue;
import java.io.IOException;
import java.io.PrintStream;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.Iterator;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Prints maps, lists and field values as one line of JSON, in ASCII so that no terminal can spoil it. */
final class Json {
    private static final JsonFactory FACTORY = JsonFactory.builder()
            .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
            .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
            .build();

    /** An array that is printed as it is made. */
    record Items(Stream<?> stream) {}

    private Json() {}

    static void print(Object value, PrintStream out) throws IOException {
        try (JsonGenerator json = FACTORY.createGenerator(out)) {
            write(value, json);
        }
        out.println();
    }

    static String text(Object value) {
        StringWriter text = new StringWriter();
        try (JsonGenerator json = FACTORY.createGenerator(text)) {
            write(value, json);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }

    private static void write(@Nullable Object value, JsonGenerator json) throws IOException {
        if (value instanceof Map<?, ?> map) {
            json.writeStartObject();
            for (Map.Entry<?, ?> member : map.entrySet()) {
                json.writeFieldName(String.valueOf(member.getKey()));
                write(member.getValue(), json);
            }
            json.writeEndObject();
        } else if (value instanceof Collection<?> items) {
            write(new Items(items.stream()), json);
        } else if (value instanceof Items items) {
            json.writeStartArray();
            for (Iterator<?> each = items.stream().iterator(); each.hasNext(); ) {
                write(each.next(), json);
            }
            json.writeEndArray();
        } else if (value instanceof JsonValue document) {
            json.writeRawValue(compact(document.text()));
        } else if (value == null || value instanceof Number || value instanceof Boolean) {
            json.writeObject(value);
        } else {
            json.writeString(value.toString());
        }
    }

    /** Returns the document rewritten, so that it cannot break out of its place; as a string if it is malformed. */
    private static String compact(String document) throws IOException {
        StringWriter text = new StringWriter();
        try (JsonParser parser = FACTORY.createParser(document);
                JsonGenerator copy = FACTORY.createGenerator(text)) {
            do {
                JsonToken token = parser.nextToken();
                if (token == null) {
                    return "null";
                } else if (token.isNumeric()) {
                    copy.writeNumber(parser.getText());
                } else {
                    copy.copyCurrentEvent(parser);
                }
            } while (!parser.getParsingContext().inRoot());
        } catch (JsonProcessingException malformed) {
            text = new StringWriter();
            try (JsonGenerator quoted = FACTORY.createGenerator(text)) {
                quoted.writeString(document);
            }
        }
        return text.toString();
    }
}
