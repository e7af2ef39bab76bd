package dev.relay.api.link;

import dev.relay.api.plugin.Plugin;
import org.osgi.annotation.versioning.ConsumerType;

/** The service that a link's bundle registers. Its {@link #type()} is the scheme of the addresses that it serves. */
@ConsumerType
public interface CenterLinkFactory extends Plugin {
    /**
     * Checks an address before a changed configuration is put in force.
     *
     * @throws IllegalArgumentException with the cause, to refuse the configuration
     */
    default void validateAddress(String address) {}

    /** Makes a link without doing any I/O. Every attempt to connect gets a new one. */
    CenterLink create(LinkContext context);
}
