/** The link for {@code ami://host:port} addresses: a resuming publisher of realtime lines. */
@NullMarked
package dev.relay.connector.amilink;

import org.jspecify.annotations.NullMarked;
