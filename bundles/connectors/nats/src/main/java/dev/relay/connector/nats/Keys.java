package dev.relay.connector.nats;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.net.URLEncoder;

/** A header of NATS is ASCII without spaces at its ends, so a key's other characters travel as in a URL. */
final class Keys {
    private Keys() {}

    static String write(String key) {
        return key.matches("[!-~&&[^%]]+") ? key : URLEncoder.encode(key, UTF_8).replace("+", "%20");
    }

    static String read(String header) {
        try {
            return URLDecoder.decode(header.replace("+", "%2B"), UTF_8);
        } catch (IllegalArgumentException notOurs) {
            return header;
        }
    }
}
