package dev.relay.transform.lookup;

import dev.relay.api.plugin.Option;
import dev.relay.api.plugin.OptionException;
import dev.relay.api.plugin.OptionType;
import dev.relay.api.plugin.Options;
import dev.relay.formats.table.TableOptions;
import dev.relay.host.config.Causes;
import dev.relay.host.config.Folders;
import dev.relay.host.config.PropertyFile;
import dev.relay.host.config.SectionFile;
import dev.relay.host.config.Suggestions;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One section of the lookups file. Two are equal if they make the same table. */
record Declaration(String name, Options options, @Nullable Path file) {
    private static final List<Option> OPTIONS = Stream.concat(
                    Stream.of(
                            Option.of("file", OptionType.PATH, null, "The CSV file that holds the table"),
                            Option.of("type", OptionType.TEXT, null, "The object type whose rows are the table"),
                            Option.of(
                                    "key",
                                    OptionType.TEXT,
                                    null,
                                    "The column to look up by: by default a file's first, or a row's id"),
                            Option.of("max.size", OptionType.SIZE, "64MiB", "The limit on the table's heap")),
                    TableOptions.OPTIONS.stream())
            .toList();

    static Declaration of(SectionFile.Section section, Folders folders) {
        PropertyFile keys = section.properties();
        List<String> known = OPTIONS.stream().map(Option::name).toList();
        for (String key : keys.keys()) {
            if (!known.contains(key)) {
                throw keys.error(key, "unknown key" + Suggestions.nearest(key, known));
            }
        }
        try {
            Options options = Options.of(OPTIONS, keys.under(""), folders.root());
            if (options.isSet("file") == options.isSet("type")) {
                throw section.error("give either file or type");
            }
            Declaration declaration = new Declaration(
                    section.name(), options, options.isSet("file") ? folders.resolve(options.path("file")) : null);
            TableOptions.of(options);
            declaration.maxBytes();
            return declaration;
        } catch (OptionException e) {
            throw keys.error(e.option(), Causes.describe(e));
        }
    }

    @Nullable
    String key() {
        return options.isSet("key") ? options.text("key") : null;
    }

    long maxBytes() {
        return options.number("max.size", 1024, Long.MAX_VALUE);
    }
}
