package dev.relay.protocol.text;

import static java.util.Objects.requireNonNullElse;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Reads a time from text: in ISO 8601, or by a pattern. It is in UTC unless the text says otherwise. Thread-safe. */
public final class TimeParser {
    private static final int MAX_CACHED = 64;
    private static final int MAX_PATTERN_CHARS = 100;
    private static final DateTimeFormatter ISO = new DateTimeFormatterBuilder()
            .parseCaseInsensitive()
            .append(DateTimeFormatter.ISO_LOCAL_DATE)
            .optionalStart()
            .appendLiteral('T')
            .append(DateTimeFormatter.ISO_LOCAL_TIME)
            .optionalStart()
            .parseLenient()
            .appendOffset("+HH", "Z")
            .toFormatter(Locale.US)
            .withResolverStyle(ResolverStyle.STRICT);

    private final Map<String, DateTimeFormatter> formats = new ConcurrentHashMap<>();

    /** Throws {@link DateTimeException} or {@link IllegalArgumentException} if it cannot. */
    public Instant parse(String text, @Nullable String pattern) {
        return parse(text, pattern, ZoneOffset.UTC);
    }

    /** Like {@link #parse(String, String)}, with the zone for a text that names none. */
    public Instant parse(String text, @Nullable String pattern, ZoneId otherwise) {
        TemporalAccessor parsed = pattern == null
                ? ISO.parse(text.replace(' ', 'T'))
                : format(pattern).parse(text);
        ZoneId zone = parsed.query(TemporalQueries.offset());
        if (zone == null) {
            zone = requireNonNullElse(parsed.query(TemporalQueries.zoneId()), otherwise);
        }
        return date(parsed).atTime(time(parsed)).atZone(zone).toInstant();
    }

    /** Throws {@link IllegalArgumentException} if the pattern is malformed. */
    public DateTimeFormatter format(String pattern) {
        if (pattern.length() > MAX_PATTERN_CHARS) {
            throw new IllegalArgumentException("the pattern is longer than " + MAX_PATTERN_CHARS + " characters");
        }
        if (formats.size() >= MAX_CACHED) {
            formats.clear();
        }
        // Strict resolving refuses 30 February, but takes yyyy as a year only if it knows the era.
        return formats.computeIfAbsent(
                pattern,
                key -> new DateTimeFormatterBuilder()
                        .parseCaseInsensitive()
                        .appendPattern(key)
                        .parseDefaulting(ChronoField.ERA, 1)
                        .toFormatter(Locale.US)
                        .withResolverStyle(ResolverStyle.STRICT));
    }

    private static LocalDate date(TemporalAccessor parsed) {
        LocalDate date = parsed.query(TemporalQueries.localDate());
        if (date != null) {
            return date;
        }
        if (!parsed.isSupported(ChronoField.YEAR)
                && (parsed.isSupported(ChronoField.MONTH_OF_YEAR) || parsed.isSupported(ChronoField.DAY_OF_MONTH))) {
            throw new DateTimeException("the pattern has no year; write it as yyyy");
        }
        if (!parsed.isSupported(ChronoField.MONTH_OF_YEAR) && parsed.isSupported(ChronoField.DAY_OF_MONTH)) {
            throw new DateTimeException("the pattern has no month; write it as MM");
        }
        return LocalDate.of(field(parsed, ChronoField.YEAR, 1970), field(parsed, ChronoField.MONTH_OF_YEAR, 1), 1);
    }

    private static LocalTime time(TemporalAccessor parsed) {
        LocalTime time = parsed.query(TemporalQueries.localTime());
        if (time != null) {
            return time;
        }
        if (parsed.isSupported(ChronoField.HOUR_OF_AMPM) || parsed.isSupported(ChronoField.MINUTE_OF_HOUR)) {
            throw new DateTimeException("the pattern does not settle the hour; use HH, or hh with a");
        }
        return LocalTime.MIDNIGHT;
    }

    private static int field(TemporalAccessor parsed, ChronoField field, int otherwise) {
        return parsed.isSupported(field) ? parsed.get(field) : otherwise;
    }
}
