package dev.relay.core.config;

import dev.relay.api.plugin.Option;
import dev.relay.api.plugin.OptionException;
import dev.relay.api.plugin.Options;
import dev.relay.core.support.PluginCalls;
import dev.relay.core.support.Plugins;
import dev.relay.host.config.Causes;
import dev.relay.host.config.ConfigException;
import dev.relay.host.config.PropertyFile;
import dev.relay.host.config.Suggestions;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The options of one feed or Center as they were written. They can be checked only once the plugin that declares them
 * is there, so a section keeps the way back to their lines. Sections are equal if their values are.
 */
public final class Section {
    private final PropertyFile file;
    private final Map<String, String> values;
    private final List<Option> hostOptions;
    private final UnaryOperator<String> keyOf;

    /**
     * Makes a section.
     *
     * @param hostOptions those that core reads, whatever the plugin
     * @param keyOf gives the key in the file for an option's name
     */
    Section(PropertyFile file, Map<String, String> values, List<Option> hostOptions, UnaryOperator<String> keyOf) {
        this.file = file;
        this.values = Map.copyOf(values);
        this.hostOptions = hostOptions;
        this.keyOf = keyOf;
    }

    /** Returns a warning for each key that neither core nor the plugin knows; none while the plugin is absent. */
    public List<String> unknownKeys(Plugins.@Nullable Installed<?> plugin) {
        if (plugin == null) {
            return List.of();
        }
        Set<String> known = new HashSet<>();
        Stream.concat(hostOptions.stream(), plugin.options().stream()).forEach(option -> known.add(option.name()));
        return values.keySet().stream()
                .filter(name -> !known.contains(name))
                .sorted()
                .map(name -> file.at(keyOf.apply(name), "unknown option" + Suggestions.ifClose(name, known)))
                .toList();
    }

    Options hostOptions() {
        try {
            return Options.of(hostOptions, values, file.root());
        } catch (OptionException e) {
            throw error(e.option(), Causes.describe(e));
        }
    }

    Options resolve(Plugins.Installed<?> plugin) {
        try {
            Options options = Options.of(plugin.options(), values, file.root());
            return PluginCalls.call("the plugin " + plugin.type(), () -> {
                plugin.factory().validate(options);
                return options;
            });
        } catch (OptionException e) {
            throw error(e.option(), Causes.describe(e));
        } catch (IllegalArgumentException | IllegalStateException e) {
            throw new ConfigException("cannot check the options of " + plugin.type() + ": " + Causes.describe(e));
        }
    }

    ConfigException error(String option, String problem) {
        return file.error(keyOf.apply(option), problem);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Section that && values.equals(that.values);
    }

    @Override
    public int hashCode() {
        return values.hashCode();
    }
}
