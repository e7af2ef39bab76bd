package dev.relay.connector.fix;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import dev.relay.api.event.BatchWriter;
import dev.relay.api.event.BinaryValue;
import dev.relay.api.event.Event;
import dev.relay.api.event.EventKind;
import dev.relay.api.event.InvalidEventException;
import dev.relay.api.event.JsonValue;
import dev.relay.api.format.Codec;
import dev.relay.api.format.Message;
import dev.relay.api.plugin.Options;
import java.io.IOException;
import java.io.StringWriter;
import java.math.BigDecimal;
import java.time.ZoneOffset;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import quickfix.Field;
import quickfix.FieldConvertError;
import quickfix.FieldMap;
import quickfix.FieldNotFound;
import quickfix.InvalidMessage;
import quickfix.field.converter.UtcTimestampConverter;

/** Makes an event of a message, with the names and types that the dictionary gives. A repeating group is a JSON array. */
final class FixCodec implements Codec {
    private static final JsonFactory JSON = new JsonFactory();
    /** BeginString and BodyLength only frame a message. */
    private static final Set<Integer> FRAMING = Set.of(8, 9);

    private static final int MSG_TYPE = 35;

    private final Dictionary dictionary;
    private final Options options;
    private final boolean byTag;

    FixCodec(Dictionary dictionary, Options options) {
        this.dictionary = dictionary;
        this.options = options;
        this.byTag = options.flag("tags");
    }

    @Override
    public void decode(Message message, BatchWriter out) {
        try {
            quickfix.Message parsed = new quickfix.Message();
            parsed.fromString(
                    new String(message.body(), ISO_8859_1).replaceFirst("[\\r\\n]+$", ""),
                    dictionary.transport(),
                    dictionary.application(),
                    true);
            if (parsed.getException() != null) {
                throw new InvalidEventException(
                        "the FIX message is malformed: " + parsed.getException().getMessage());
            }
            String kind = parsed.getHeader().getString(MSG_TYPE);
            Map<String, @Nullable Object> fields = new LinkedHashMap<>();
            for (FieldMap part : List.of(parsed.getHeader(), parsed)) {
                for (Map.Entry<String, Object> field : fieldsOf(part).entrySet()) {
                    fields.put(
                            field.getKey(), field.getValue() instanceof List<?> group ? json(group) : field.getValue());
                }
            }
            Object id = options.isSet("id.field") ? fields.get(options.text("id.field")) : null;
            out.write(new Event(
                    EventKind.UPSERT,
                    options.isSet("type")
                            ? options.text("type")
                            : dictionary.messageNames().getOrDefault(kind, kind),
                    id == null ? null : id.toString(),
                    null,
                    fields));
        } catch (InvalidMessage | FieldNotFound | IOException | IndexOutOfBoundsException e) {
            throw new InvalidEventException("the FIX message is malformed: "
                    + String.valueOf(e.getMessage()).split(" in 8=", 2)[0]);
        }
    }

    private Map<String, Object> fieldsOf(FieldMap part) {
        Map<String, Object> fields = new LinkedHashMap<>();
        Set<Integer> groups = new HashSet<>();
        part.groupKeyIterator().forEachRemaining(groups::add);
        for (Iterator<Field<?>> all = part.iterator(); all.hasNext(); ) {
            Field<?> field = all.next();
            int tag = field.getTag();
            if (!FRAMING.contains(tag)) {
                fields.put(
                        nameOf(tag),
                        groups.contains(tag)
                                ? part.getGroups(tag).stream()
                                        .map(this::fieldsOf)
                                        .toList()
                                : valueOf(tag, field.getObject().toString()));
            }
        }
        return fields;
    }

    private String nameOf(int tag) {
        String name = byTag
                ? null
                : (dictionary.application().isField(tag) ? dictionary.application() : dictionary.transport())
                        .getFieldName(tag);
        return name == null ? Integer.toString(tag) : name;
    }

    private Object valueOf(int tag, String text) {
        quickfix.FieldType type = (dictionary.application().isField(tag)
                        ? dictionary.application()
                        : dictionary.transport())
                .getFieldType(tag);
        try {
            return switch (type == null ? quickfix.FieldType.STRING : type) {
                case INT, LENGTH, SEQNUM, NUMINGROUP, DAYOFMONTH -> Long.valueOf(text);
                case PRICE, PRICEOFFSET, QTY, AMT, FLOAT, PERCENTAGE -> decimal(text);
                case BOOLEAN -> truth(text);
                case UTCTIMESTAMP ->
                    UtcTimestampConverter.convertToLocalDateTime(text).toInstant(ZoneOffset.UTC);
                case DATA -> new BinaryValue(text.getBytes(ISO_8859_1));
                default -> text;
            };
        } catch (IllegalArgumentException | FieldConvertError e) {
            throw new InvalidEventException(
                    "tag " + tag + " holds no " + requireNonNull(type).name());
        }
    }

    private static BigDecimal decimal(String text) {
        if (!text.matches("-?[\\d.]{1,100}")) {
            throw new NumberFormatException();
        }
        return new BigDecimal(text);
    }

    private static boolean truth(String text) {
        if (!text.matches("[YN]")) {
            throw new IllegalArgumentException();
        }
        return text.equals("Y");
    }

    private static JsonValue json(List<?> group) throws IOException {
        StringWriter text = new StringWriter();
        try (JsonGenerator json = JSON.createGenerator(text)) {
            write(group, json);
        }
        return new JsonValue(text.toString());
    }

    private static void write(Object value, JsonGenerator json) throws IOException {
        if (value instanceof List<?> entries) {
            json.writeStartArray();
            for (Object entry : entries) {
                write(entry, json);
            }
            json.writeEndArray();
        } else if (value instanceof Map<?, ?> fields) {
            json.writeStartObject();
            for (Map.Entry<?, ?> field : fields.entrySet()) {
                json.writeFieldName(field.getKey().toString());
                write(field.getValue(), json);
            }
            json.writeEndObject();
        } else {
            json.writeObject(value instanceof Number || value instanceof Boolean ? value : value.toString());
        }
    }
}
