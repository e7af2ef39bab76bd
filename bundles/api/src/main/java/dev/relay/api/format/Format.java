package dev.relay.api.format;

import dev.relay.api.plugin.Option;
import dev.relay.api.plugin.OptionType;
import dev.relay.api.plugin.Options;
import dev.relay.api.plugin.Plugin;
import org.osgi.annotation.versioning.ConsumerType;

/** The service that a format's bundle registers. Its options stand beside those of the connector that uses it. */
@ConsumerType
public interface Format extends Plugin {
    /** Returns the option that a connector declares in order to be given a format. */
    static Option option(String defaultType) {
        return Option.of(
                "format", OptionType.FORMAT, defaultType, "How records are written; relay:plugins lists the formats");
    }

    Codec create(Options options);
}
