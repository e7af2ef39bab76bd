/** The meaning of {@code relay.cfg}. */
@NullMarked
package dev.relay.core.config;

import org.jspecify.annotations.NullMarked;
