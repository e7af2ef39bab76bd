package dev.relay.api.datasource;

import dev.relay.api.plugin.Option;
import dev.relay.api.plugin.Plugin;
import java.util.List;
import org.osgi.annotation.versioning.ConsumerType;

/** The service that an adapter's bundle registers. Its {@link #options()} are those that a registration may give. */
@ConsumerType
public interface DatasourceAdapterFactory extends Plugin {
    /** Declares what only the host's admin may set, as {@code ami.relay.datasource.<type>.<name>}. */
    default List<Option> settings() {
        return List.of();
    }

    /** Makes an adapter without doing any I/O. Every operation gets a new one. */
    DatasourceAdapter create(DatasourceContext context);
}
