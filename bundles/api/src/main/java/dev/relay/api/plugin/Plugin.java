package dev.relay.api.plugin;

import java.util.List;
import org.osgi.annotation.versioning.ConsumerType;

/** A factory that a bundle registers as a service. The host may call it from any thread. */
@ConsumerType
public interface Plugin {
    /** Returns the name by which the configuration picks this plugin. */
    String type();

    default List<Option> options() {
        return List.of();
    }

    /**
     * Checks what the declarations cannot, before a changed configuration is put in force.
     *
     * @throws OptionException to refuse the configuration
     */
    default void validate(Options options) {}
}
