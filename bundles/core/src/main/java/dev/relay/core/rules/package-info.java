/** Keeps a good set of rules in force, and holds the feeds back while there is none. */
@NullMarked
package dev.relay.core.rules;

import org.jspecify.annotations.NullMarked;
