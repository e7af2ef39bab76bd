/** The link for {@code host:port} addresses: the relay's side of the Center protocol. */
@NullMarked
package dev.relay.connector.centerlink;

import org.jspecify.annotations.NullMarked;
