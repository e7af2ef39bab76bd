package dev.relay.audit;

import dev.relay.api.plugin.Option;
import dev.relay.api.plugin.OptionException;
import dev.relay.api.plugin.OptionType;
import dev.relay.api.plugin.Options;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.TemporalAccessor;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The arguments of a replay, read and checked.
 *
 * @param types empty for all
 * @param perSecond 0 for no limit
 */
record ReplaySettings(
        List<String> files,
        @Nullable String login,
        long maxDelayMs,
        double speed,
        long perSecond,
        long fromMillis,
        long toMillis,
        Set<String> types,
        long limit) {
    static final List<Option> OPTIONS = List.of(
            Option.of(
                    "file",
                    OptionType.TEXT,
                    null,
                    "A comma list of message logs or files of realtime lines; NAME* is a log with its rolled files"),
            Option.of("login", OptionType.TEXT, null, "Who the rows are from; by default, whoever sent each"),
            Option.of(
                    "maxdelay", OptionType.NUMBER, null, "Keep the logged spacing, up to so many ms between two lines"),
            Option.of("speed", OptionType.TEXT, null, "Keep the logged spacing, at this multiple of its pace"),
            Option.of("max_per_second", OptionType.NUMBER, "0", "At most so many rows a second"),
            Option.of("from", OptionType.TEXT, null, "Only what was logged at this time or later"),
            Option.of("to", OptionType.TEXT, null, "Only what was logged before this time"),
            Option.of("types", OptionType.TEXT, "", "Only this comma list of object types"),
            Option.of("limit", OptionType.NUMBER, null, "At most so many rows"));

    private static final long DAY_MS = Duration.ofDays(1).toMillis();

    static ReplaySettings of(Options options) {
        if (options.isSet("speed") && !options.text("speed").matches("(?=.*[1-9])\\d{0,6}(\\.\\d{1,3})?")) {
            throw new OptionException("speed", "it must be a number above 0, such as 2 or 0.5");
        }
        return new ReplaySettings(
                list(options.text("file")),
                options.isSet("login") ? options.text("login") : null,
                options.isSet("maxdelay") ? options.number("maxdelay", 0, DAY_MS) : options.isSet("speed") ? DAY_MS : 0,
                options.isSet("speed") ? Double.parseDouble(options.text("speed")) : 1,
                options.number("max_per_second", 0, Long.MAX_VALUE),
                time(options, "from", Long.MIN_VALUE),
                time(options, "to", Long.MAX_VALUE),
                Set.copyOf(list(options.text("types"))),
                options.isSet("limit") ? options.number("limit", 0, Long.MAX_VALUE) : Long.MAX_VALUE);
    }

    boolean needsTimes() {
        return fromMillis != Long.MIN_VALUE || toMillis != Long.MAX_VALUE;
    }

    private static List<String> list(String text) {
        return Stream.of(text.split(","))
                .map(String::strip)
                .filter(item -> !item.isEmpty())
                .toList();
    }

    private static long time(Options options, String name, long otherwise) {
        if (!options.isSet(name)) {
            return otherwise;
        }
        String text = options.text(name).strip().replace(" UTC", "");
        try {
            if (text.matches("\\d{12,14}")) {
                return Long.parseLong(text);
            }
            TemporalAccessor time = DateTimeFormatter.ISO_DATE_TIME.parseBest(
                    text.length() == 10 ? text + "T00:00" : text.replace(' ', 'T'), Instant::from, LocalDateTime::from);
            return (time instanceof LocalDateTime local ? local.toInstant(ZoneOffset.UTC) : (Instant) time)
                    .toEpochMilli();
        } catch (DateTimeException | ArithmeticException e) {
            throw new OptionException(
                    name,
                    "write a time such as 2024-03-09 10:00, which is UTC unless it says otherwise, or epoch milliseconds");
        }
    }
}
