/** Takes what sessions receive to the message log, off their threads. */
@NullMarked
package dev.relay.core.audit;

import org.jspecify.annotations.NullMarked;
