/** Compiles the rule files as one set, and takes batches through it: transforms first, then routes. */
@NullMarked
package dev.relay.transform;

import org.jspecify.annotations.NullMarked;
