package dev.relay.connector.nats;

import dev.relay.api.plugin.OptionException;
import dev.relay.api.plugin.Options;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The subjects that a feed reads, in which {@code *} is one level and {@code >} all the last. */
record Subjects(List<String> filters, Pattern pattern) {
    static Subjects of(Options options) {
        List<String> filters = Stream.of(options.text("subjects").split(","))
                .map(String::strip)
                .toList();
        if (!filters.stream()
                .allMatch(filter -> filter.length() <= 1000
                        && filter.matches("(?:(?:[^.*>\\s]++|\\*)\\.)*+(?:[^.*>\\s]++|[*>])"))) {
            throw new OptionException(
                    "subjects",
                    "a subject has levels with dots between them, of which * stands for one and > for all the last");
        }
        return new Subjects(
                filters,
                Pattern.compile(filters.stream()
                        .map(filter -> Stream.of(filter.split("\\."))
                                .map(level ->
                                        level.equals("*") ? "[^.]+" : level.equals(">") ? ".+" : Pattern.quote(level))
                                .collect(Collectors.joining("\\.")))
                        .collect(Collectors.joining("|"))));
    }

    boolean has(String subject) {
        return pattern.matcher(subject).matches();
    }
}
