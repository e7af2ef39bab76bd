/** Runs the packaged relay under faults, and checks from outside that it loses nothing. */
@NullMarked
package dev.relay.soak;

import org.jspecify.annotations.NullMarked;
