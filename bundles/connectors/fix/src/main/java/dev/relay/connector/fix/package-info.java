/** FIX, in: a session as initiator or acceptor, and the format of its messages. */
@NullMarked
package dev.relay.connector.fix;

import org.jspecify.annotations.NullMarked;
