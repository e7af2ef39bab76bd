package dev.relay.api.datasource;

import dev.relay.api.plugin.Options;
import org.osgi.annotation.versioning.ProviderType;

/** What an adapter knows of its operation. Thread-safe. */
@ProviderType
public interface DatasourceContext {
    /** Returns the registration, whose URL has passed {@link #check}. */
    Datasource datasource();

    Operation operation();

    /** Returns the registration's options, as the factory declares them. */
    Options options();

    /** Returns the admin's settings, as the factory declares them. */
    Options settings();

    /**
     * Checks a URL before the adapter goes there, as for a redirect.
     *
     * @return the start of it that the host's admin wrote; the rest is the Center's, and is not to be trusted
     * @throws IllegalArgumentException if Centers may not use it
     */
    String check(String url);
}
