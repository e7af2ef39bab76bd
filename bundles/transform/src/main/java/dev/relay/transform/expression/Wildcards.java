package dev.relay.transform.expression;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;

/** The patterns of {@code ~~}: a "contains" in any letter case, with {@code * ^ $ ! & |}. A backslash makes one of those text. */
final class Wildcards {
    private Wildcards() {}

    /** The pieces between the stars of one pattern. */
    private record Term(boolean negated, boolean atStart, boolean atEnd, List<String> pieces) {
        boolean holds(String text) {
            return isFoundIn(text) != negated;
        }

        private boolean isFoundIn(String text) {
            int at = 0;
            for (int i = 0; i < pieces.size(); i++) {
                String piece = pieces.get(i);
                boolean last = atEnd && i == pieces.size() - 1;
                int found = last ? text.length() - piece.length() : text.indexOf(piece, at);
                if (found < at || (last && !text.endsWith(piece)) || (atStart && i == 0 && found != 0)) {
                    return false;
                }
                at = found + piece.length();
            }
            return true;
        }
    }

    static Predicate<String> compile(String pattern) {
        if (pattern.length() > Regex.MAX_PATTERN_CHARS) {
            throw new Failure("the pattern is longer than the limit of " + Regex.MAX_PATTERN_CHARS + " characters");
        }
        List<List<Term>> choices = split(pattern.toLowerCase(Locale.ROOT), '|').stream()
                .map(choice -> split(choice, '&').stream().map(Wildcards::term).toList())
                .toList();
        return text -> {
            if ((long) pattern.length() * text.length() > 10 * Regex.MAX_STEPS) {
                throw new Failure("a text of " + text.length() + " characters is too long for this pattern");
            }
            String lower = text.toLowerCase(Locale.ROOT);
            return choices.stream().anyMatch(terms -> terms.stream().allMatch(term -> term.holds(lower)));
        };
    }

    private static Term term(String written) {
        String text = written.strip();
        boolean negated = text.startsWith("!");
        text = negated ? text.substring(1).strip() : text;
        boolean atStart = text.startsWith("^");
        text = atStart ? text.substring(1) : text;
        List<String> byDollar = split(text, '$');
        boolean atEnd = byDollar.size() > 1 && byDollar.get(byDollar.size() - 1).isEmpty();
        text = atEnd ? text.substring(0, text.length() - 1) : text;
        return new Term(
                negated,
                atStart,
                atEnd,
                split(text, '*').stream()
                        .map(piece -> piece.replaceAll("\\\\(.)", "$1"))
                        .toList());
    }

    private static List<String> split(String text, char separator) {
        List<String> parts = new ArrayList<>();
        int from = 0;
        for (int i = 0; i < text.length(); i += text.charAt(i) == '\\' ? 2 : 1) {
            if (text.charAt(i) == separator) {
                parts.add(text.substring(from, i));
                from = i + 1;
            }
        }
        parts.add(text.substring(from));
        return parts;
    }
}
