package dev.relay.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.relay.api.event.BinaryValue;
import dev.relay.api.event.EnumValue;
import dev.relay.api.event.Event;
import dev.relay.api.event.EventKind;
import dev.relay.api.event.JsonValue;
import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Makes events with every type of value, and awkward text wherever text can be. */
public final class RandomEvents {
    private static final String[] PIECES = {
        "a", "Z", "7", "T", "I", "E", "_", ".", " ", "|", "=", "\"", "'", "`", "\\", "\n", "\r", "\t", "\0", "#", "@",
        "é", "€", "😀", "\uFEFF"
    };

    private RandomEvents() {}

    public static List<Event> events(Random random) {
        return Stream.generate(() -> event(random)).limit(random.nextInt(8)).toList();
    }

    public static Event event(Random random) {
        String type = text(random) + "t";
        Event event = random.nextInt(5) == 0
                ? Event.delete(type, text(random))
                : Event.upsert(type, random.nextBoolean() ? text(random) : null);
        if (event.kind() == EventKind.UPSERT && random.nextInt(4) == 0) {
            event = event.expiringAt(random.nextBoolean() ? 0 : random.nextLong() >>> 1);
        }
        for (int left = random.nextInt(8); left > 0; left--) {
            event = event.with(text(random), value(random));
        }
        return event;
    }

    /** Returns the bytes with a few of them changed, dropped or added. */
    public static byte[] mangle(byte[] bytes, Random random) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        int odds = 1 + bytes.length / (1 + random.nextInt(3));
        for (byte each : bytes) {
            switch (random.nextInt(odds) == 0 ? random.nextInt(4) : -1) {
                case 0 -> out.write(each ^ (1 << random.nextInt(8)));
                case 1 -> out.write(random.nextInt());
                case 2 -> out.writeBytes(PIECES[random.nextInt(PIECES.length)].getBytes(UTF_8));
                case 3 -> {}
                default -> out.write(each);
            }
        }
        return out.toByteArray();
    }

    private static String text(Random random) {
        return Stream.generate(() -> PIECES[random.nextInt(PIECES.length)])
                .limit(random.nextInt(4))
                .collect(Collectors.joining());
    }

    private static Object value(Random random) {
        return switch (random.nextInt(17)) {
            case 0 -> null;
            case 1 -> random.nextBoolean();
            case 2 -> random.nextInt() >> random.nextInt(32);
            case 3 -> random.nextLong() >> random.nextInt(64);
            case 4 -> Float.intBitsToFloat(random.nextInt());
            case 5 -> (float) (random.nextInt() / Math.pow(10, random.nextInt(12)));
            case 6 -> Double.longBitsToDouble(random.nextLong());
            case 7 -> (random.nextLong() >> random.nextInt(64)) / Math.pow(10, random.nextInt(12));
            case 8 -> new BigDecimal(new BigInteger(random.nextInt(100), random), random.nextInt(60) - 20).negate();
            case 9 -> new EnumValue(text(random));
            case 10 -> Instant.ofEpochMilli(random.nextLong() >> random.nextInt(64));
            case 11 ->
                Instant.ofEpochSecond(random.nextLong() >> (20 + random.nextInt(44)), random.nextInt(1_000_000_000));
            case 12 -> new JsonValue("{\"a\": [" + random.nextInt() + ", \"x\\n|é\"],\n\"b\": null}");
            case 13 -> new BinaryValue(new BigInteger(random.nextInt(80), random).toByteArray());
            case 14 ->
                List.<Object>of(
                                Double.NaN,
                                Float.NaN,
                                -0.0,
                                -0.0f,
                                Double.NEGATIVE_INFINITY,
                                Float.POSITIVE_INFINITY,
                                Long.MIN_VALUE,
                                Integer.MIN_VALUE,
                                Double.MIN_VALUE,
                                Float.MAX_VALUE)
                        .get(random.nextInt(10));
            default -> text(random);
        };
    }
}
