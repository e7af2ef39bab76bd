package dev.relay.transform.expression;

import dev.relay.api.function.Call;
import java.util.List;
import java.util.Locale;
import java.util.function.BiFunction;
import java.util.function.Function;

/** Functions of text. Places count characters from 0. */
final class TextFunctions {
    static final List<BuiltIn> ALL = List.of(
            ofText("toUpper", "The text in upper case", text -> text.toUpperCase(Locale.ROOT)),
            ofText("toUpperCase", "The same as toUpper", text -> text.toUpperCase(Locale.ROOT)),
            ofText("toLower", "The text in lower case", text -> text.toLowerCase(Locale.ROOT)),
            ofText("toLowerCase", "The same as toLower", text -> text.toLowerCase(Locale.ROOT)),
            ofText("trim", "The text without spaces at its ends", String::strip),
            ofText("toString", "The value as text", text -> text),
            ofText("length", "The number of characters", text -> text.codePointCount(0, text.length())),
            ofText("isEmpty", "Whether the text has no characters", String::isEmpty),
            ofTwo("startsWith", "Whether the text starts with the other", String::startsWith),
            ofTwo("endsWith", "Whether the text ends with the other", String::endsWith),
            ofTwo("contains", "Whether the text holds the other", (text, part) -> find(text, part) >= 0),
            ofTwo("equals", "Whether the two are the same text", String::equals),
            ofTwo(
                    "equalsIgnoreCase",
                    "Whether the two are the same text, in any letter case",
                    String::equalsIgnoreCase),
            ofTwo(
                    "indexOf",
                    "Where the other first is in the text, or -1",
                    (text, part) -> find(text, part) < 0 ? -1 : text.codePointCount(0, find(text, part))),
            new BuiltIn(
                    "substring(text, from, to?)",
                    "The characters from one place up to another, as far as there are any",
                    TextFunctions::substring),
            new BuiltIn("replace(text, old, new)", "The text with every old replaced", TextFunctions::replace),
            new BuiltIn(
                    "replaceAll(text, pattern, new)",
                    "The text with every match replaced; $1 is a group",
                    call -> call.result(
                            Regex.of(call.getString(1)).replaceAllIn(call.getString(0), call.getString(2)))),
            new BuiltIn(
                    "extract(text, pattern)",
                    "The first match, or its first group if it has one; null if there is none",
                    call -> call.result(Regex.of(call.getString(1)).extractFrom(call.getString(0)))),
            new BuiltIn(
                    "part(text, separator, n)",
                    "Piece n of the text between separators; null if there is none",
                    TextFunctions::part),
            new BuiltIn(
                    "padLeft(text, length, character?)",
                    "The text, filled up at its start",
                    call -> call.result(padding(call) + call.getString(0))),
            new BuiltIn(
                    "padRight(text, length, character?)",
                    "The text, filled up at its end",
                    call -> call.result(call.getString(0) + padding(call))));

    private TextFunctions() {}

    private static BuiltIn ofText(String name, String help, Function<String, Object> body) {
        return new BuiltIn(name + "(text)", help, call -> call.result(body.apply(call.getString(0))));
    }

    private static BuiltIn ofTwo(String name, String help, BiFunction<String, String, Object> body) {
        return new BuiltIn(
                name + "(text, other)", help, call -> call.result(body.apply(call.getString(0), call.getString(1))));
    }

    private static int find(String text, String part) {
        if ((long) text.length() * part.length() > 10 * Regex.MAX_STEPS) {
            throw new Failure("the two texts are too long to search one for the other");
        }
        return text.indexOf(part);
    }

    private static void substring(Call call) {
        String text = call.getString(0);
        int length = text.codePointCount(0, text.length());
        int from = (int) Math.max(0, Math.min(length, call.getLong(1)));
        int to = call.count() < 3 ? length : (int) Math.max(from, Math.min(length, call.getLong(2)));
        call.result(text.substring(text.offsetByCodePoints(0, from), text.offsetByCodePoints(0, to)));
    }

    private static void replace(Call call) {
        String text = call.getString(0);
        String old = call.getString(1);
        String replacement = call.getString(2);
        if (old.isEmpty() || find(text, old) < 0) {
            call.result(text);
            return;
        }
        long count = ((long) text.length() - text.replace(old, "").length()) / old.length();
        Value.checkLength(text.length() + count * (replacement.length() - old.length()));
        call.result(text.replace(old, replacement));
    }

    private static void part(Call call) {
        String text = call.getString(0);
        String separator = call.getString(1);
        if (separator.isEmpty() || call.getLong(2) < 0) {
            throw new Failure("the separator must not be empty, nor n negative");
        }
        int from = 0;
        int to = find(text, separator);
        for (long left = call.getLong(2); left > 0; left--) {
            if (to < 0) {
                return;
            }
            from = to + separator.length();
            to = text.indexOf(separator, from);
        }
        call.result(text.substring(from, to < 0 ? text.length() : to));
    }

    private static String padding(Call call) {
        String text = call.getString(0);
        String filler = call.count() < 3 ? " " : call.getString(2);
        if (filler.codePointCount(0, filler.length()) != 1) {
            throw new Failure("\"" + filler + "\" is not one character");
        }
        Value.checkLength(call.getLong(1));
        return filler.repeat(Math.max(0, (int) Math.max(0, call.getLong(1)) - text.codePointCount(0, text.length())));
    }
}
