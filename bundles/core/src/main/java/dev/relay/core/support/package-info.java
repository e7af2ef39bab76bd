/** What the supervision of feeds and of links has in common: threads, deadlines, back-off, and finding plugins. */
@NullMarked
package dev.relay.core.support;

import org.jspecify.annotations.NullMarked;
