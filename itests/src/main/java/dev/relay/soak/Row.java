package dev.relay.soak;

import static java.util.Objects.requireNonNullElse;

import java.util.Map;

/**
 * A row as a Center got it. A field that it lacks is zero or empty.
 *
 * @param triple what the rules computed from the number
 * @param edit which edit of the rules it passed
 */
public record Row(String source, long number, long triple, long edit, String pad, double price) {
    /** The source that is a plugin, and sends no fields. */
    static final String PLUGIN = "plugin";

    /** Returns the row that a publisher's line must become. */
    public static Row of(String source, long number, long edit) {
        return source.equals(PLUGIN)
                ? new Row(source, number, 3 * number, edit, "", 0)
                : new Row(
                        source,
                        number,
                        3 * number,
                        edit,
                        "x".repeat((int) (number % 97)) + (number % 5 == 0 ? "\"|\\" : ""),
                        number / 7.0);
    }

    static Row from(String type, String id, Map<String, ?> fields) {
        return new Row(
                type,
                Long.parseLong(id),
                Long.parseLong(text(fields, "triple", "0")),
                Long.parseLong(text(fields, "edit", "0")),
                text(fields, "pad", ""),
                Double.parseDouble(text(fields, "price", "0")));
    }

    String line() {
        return "O#" + number + "|T=\"" + source + "\"|I=" + number + "|pad=\""
                + pad.replace("\\", "\\\\").replace("\"", "\\\"") + "\"|price=" + price + "D\n";
    }

    private static String text(Map<String, ?> fields, String name, String absent) {
        return requireNonNullElse(fields.get(name), absent).toString();
    }
}
