package dev.relay.admin.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.relay.admin.view.Json;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;

/** The answer to a request. */
public record Reply(int status, Map<String, String> headers, ByteBuffer body) {
    public static Reply of(int status, String type, byte[] body) {
        return new Reply(status, Map.of("Content-Type", type), ByteBuffer.wrap(body));
    }

    public static Reply empty(int status) {
        return new Reply(status, Map.of(), ByteBuffer.allocate(0));
    }

    public static Reply json(int status, Object value) {
        return of(status, "application/json", (Json.text(value) + "\n").getBytes(UTF_8));
    }

    public static Reply error(int status, String message) {
        return json(status, Map.of("error", message));
    }

    public Reply with(String header, String value) {
        Map<String, String> all = new HashMap<>(headers);
        all.put(header, value);
        return new Reply(status, all, body);
    }
}
