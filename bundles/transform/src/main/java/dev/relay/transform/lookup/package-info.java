/** The reference tables that {@code lookup} reads: from a file, or from rows that flow through the relay. */
@NullMarked
package dev.relay.transform.lookup;

import org.jspecify.annotations.NullMarked;
