package dev.relay.formats.table;

import static java.util.Objects.requireNonNullElse;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads numbers as people and spreadsheets write them. */
final class Numbers {
    private static final int MAX_CHARS = 100;
    private static final Pattern WITH_POINT = spelling("\\.", ",");
    private static final Pattern WITH_COMMA = spelling(",", ".");
    private static final Pattern NOT_FINITE = Pattern.compile("(?i)nan|[-+]?inf(inity)?");

    private Numbers() {}

    /** Returns the number as Java writes one, or null if the text is no number with this decimal mark. */
    static @Nullable String plain(String text, char decimal) {
        if (text.length() > MAX_CHARS || text.isEmpty()) {
            return null;
        } else if (isPlain(text, decimal == '.')) {
            return text;
        } else if (NOT_FINITE.matcher(text).matches()) {
            return text.equalsIgnoreCase("nan") ? "NaN" : text.startsWith("-") ? "-Infinity" : "Infinity";
        }
        Matcher parts = (decimal == '.' ? WITH_POINT : WITH_COMMA).matcher(withLeadingMinus(text));
        if (!parts.matches() || (parts.group("whole").isEmpty() && parts.group("fraction") == null)) {
            return null;
        }
        return parts.group("sign")
                + parts.group("whole").replaceAll("\\D", "")
                + (parts.group("fraction") == null ? "" : "." + parts.group("fraction"))
                + requireNonNullElse(parts.group("exponent"), "");
    }

    /**
     * Reads the commonest spelling in one pass: up to 15 digits, with no needless zero, a minus and a point at most. Such a
     * number is a quotient of two exact doubles, so that gives the nearest one.
     *
     * @return NaN for any other text
     */
    static double quick(String text) {
        int length = text.length();
        int first = length > 1 && text.charAt(0) == '-' ? 1 : 0;
        if (length == 0
                || length > 15
                || (text.charAt(first) == '0' && length > first + 1 && text.charAt(first + 1) != '.')) {
            return Double.NaN;
        }
        long digits = 0;
        long unit = 0;
        for (int i = first; i < length; i++) {
            char c = text.charAt(i);
            if (c >= '0' && c <= '9') {
                digits = 10 * digits + c - '0';
                unit *= 10;
            } else if (c == '.' && unit == 0 && i > first && i < length - 1) {
                unit = 1;
            } else {
                return Double.NaN;
            }
        }
        double value = (double) digits / (double) Math.max(1, unit);
        return first == 0 ? value : -value;
    }

    static boolean isWhole(String plain) {
        for (int i = 0; i < plain.length(); i++) {
            if (plain.charAt(i) == '.' || plain.charAt(i) > '9') {
                return false;
            }
        }
        return true;
    }

    /** Tells whether the text is digits, with at most a minus before them and a point among them. */
    static boolean isPlain(String text, boolean pointAllowed) {
        int first = text.charAt(0) == '-' ? 1 : 0;
        boolean point = !pointAllowed;
        for (int i = first; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c == '.' && !point && i > first && i < text.length() - 1) {
                point = true;
            } else if (c < '0' || c > '9') {
                return false;
            }
        }
        return text.length() > first;
    }

    private static String withLeadingMinus(String text) {
        if (text.startsWith("(") && text.endsWith(")")) {
            return "-" + text.substring(1, text.length() - 1);
        }
        return text.endsWith("-") ? "-" + text.substring(0, text.length() - 1) : text.replace('\u2212', '-');
    }

    private static Pattern spelling(String decimal, String thousands) {
        return Pattern.compile("(?<sign>[-+]?)(?<whole>\\d*|[1-9]\\d{0,2}(?<mark>[" + thousands
                + " '\u2019\u00A0\u202F])\\d{3}(?:\\k<mark>\\d{3})*)(?:" + decimal
                + "(?<fraction>\\d+))?(?<exponent>[eE][-+]?\\d{1,3})?");
    }
}
