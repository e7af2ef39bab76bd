package dev.relay.core.support;

import static java.util.Objects.requireNonNull;

import dev.relay.api.plugin.Option;
import dev.relay.api.plugin.Plugin;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The installed plugins of one kind. Of two with the same type, the later one is used. Thread-safe. */
public final class Plugins<T extends Plugin> {
    private static final Logger LOG = LoggerFactory.getLogger(Plugins.class);

    /** A plugin with its declarations, which are asked for only once. */
    public record Installed<T extends Plugin>(T factory, String type, List<Option> options) {
        // By identity, since comparing would otherwise call into the plugin.
        @Override
        public boolean equals(@Nullable Object other) {
            return this == other;
        }

        @Override
        public int hashCode() {
            return System.identityHashCode(this);
        }
    }

    private final List<Installed<T>> installed = new CopyOnWriteArrayList<>();

    public void add(T factory) {
        String name = factory.getClass().getName();
        try {
            installed.add(
                    0,
                    PluginCalls.call(
                            name,
                            () -> new Installed<>(
                                    factory, requireNonNull(factory.type()), List.copyOf(factory.options()))));
        } catch (RuntimeException e) {
            LOG.error("Ignoring the plugin {}, which cannot describe itself", name, e);
        }
    }

    @SuppressWarnings("ReferenceEquality") // A plugin's equals is not to be trusted.
    public void remove(T factory) {
        installed.removeIf(plugin -> plugin.factory() == factory);
    }

    public @Nullable Installed<T> find(String type) {
        return installed.stream()
                .filter(plugin -> plugin.type().equals(type))
                .findFirst()
                .orElse(null);
    }

    public List<String> types() {
        return installed.stream().map(Installed::type).distinct().sorted().toList();
    }
}
