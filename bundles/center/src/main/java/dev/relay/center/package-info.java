/** The reference Center: live tables in memory, fed over the real protocol through the Center library. */
@NullMarked
package dev.relay.center;

import org.jspecify.annotations.NullMarked;
