package dev.relay.api.plugin;

import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Checked values for declared options. Immutable. A getter throws {@link OptionException} for an unset option. */
public final class Options {
    private final Map<String, Object> values;

    private final Path root;

    private Options(Map<String, Object> values, Path root) {
        this.values = values;
        this.root = root;
    }

    /**
     * Reads the declared options out of {@code given}. One that is missing or empty takes its default.
     *
     * @param root where relative paths start
     * @throws OptionException for the first value that does not fit its type
     */
    public static Options of(List<Option> declared, Map<String, String> given, Path root) {
        Map<String, Object> values = new HashMap<>();
        for (Option option : declared) {
            if (option.name().endsWith("*")) {
                given.forEach((name, text) -> {
                    if (option.covers(name)) {
                        values.putIfAbsent(name, read(option, text, root));
                    }
                });
                continue;
            }
            String text = given.get(option.name());
            if (text == null || (option.type() == OptionType.TEXT ? text.isEmpty() : text.isBlank())) {
                text = option.defaultValue();
            }
            if (text != null) {
                values.put(option.name(), read(option, text, root));
            }
        }
        return new Options(values, root);
    }

    /** Returns where relative paths start. */
    public Path root() {
        return root;
    }

    public boolean isSet(String name) {
        return values.containsKey(name);
    }

    public String text(String name) {
        return get(name, String.class);
    }

    /** Returns the text options whose names start with a prefix, without it. */
    public Map<String, String> under(String prefix) {
        Map<String, String> found = new TreeMap<>();
        values.forEach((name, value) -> {
            if (name.startsWith(prefix)) {
                found.put(name.substring(prefix.length()), value.toString());
            }
        });
        return found;
    }

    public boolean flag(String name) {
        return get(name, Boolean.class);
    }

    /** Returns a {@code NUMBER}, or a {@code SIZE} in bytes, after checking its range. */
    public long number(String name, long min, long max) {
        long value = get(name, Long.class);
        if (value < min || value > max) {
            String range = max == Long.MAX_VALUE ? "at least " + min : "from " + min + " to " + max;
            throw new OptionException(name, value + " is out of range; it must be " + range);
        }
        return value;
    }

    public Duration duration(String name) {
        return get(name, Duration.class);
    }

    public Path path(String name) {
        return get(name, Path.class);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Options that && values.equals(that.values);
    }

    @Override
    public int hashCode() {
        return values.hashCode();
    }

    /** Names the options that are set, without their values. */
    @Override
    public String toString() {
        return new TreeSet<>(values.keySet()).toString();
    }

    private <T> T get(String name, Class<T> type) {
        Object value = values.get(name);
        if (value == null) {
            throw new OptionException(name, "it must be set");
        }
        return type.cast(value);
    }

    private static Object read(Option option, String text, Path root) {
        try {
            return switch (option.type()) {
                case TEXT, FORMAT -> text;
                case BOOLEAN -> truth(text);
                case NUMBER -> Long.valueOf(text);
                case SIZE -> Quantities.bytes(text);
                case DURATION -> Quantities.duration(text);
                case PATH -> root.resolve(text);
            };
        } catch (IllegalArgumentException | ArithmeticException e) {
            String shown = option.secret() ? "the value" : '"' + text + '"';
            throw new OptionException(option.name(), shown + " is not " + expected(option.type()));
        }
    }

    private static boolean truth(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "true" -> true;
            case "false" -> false;
            default -> throw new IllegalArgumentException(text);
        };
    }

    private static String expected(OptionType type) {
        return switch (type) {
            case TEXT, FORMAT -> "text";
            case BOOLEAN -> "true or false";
            case NUMBER -> "a whole number";
            case SIZE -> "a size such as 512KiB or 10GiB";
            case DURATION -> "a time such as 250ms, 15s, 10m, 1h or 7d";
            case PATH -> "a path";
        };
    }
}
