/** NATS, in and out: through JetStream, or live without it. */
@NullMarked
package dev.relay.connector.nats;

import org.jspecify.annotations.NullMarked;
