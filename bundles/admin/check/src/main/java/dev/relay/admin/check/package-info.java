/** The program behind {@code bin/relay-check}: the relay's own readers and compiler, without a framework. */
@NullMarked
package dev.relay.admin.check;

import org.jspecify.annotations.NullMarked;
