/** The bridge's pipelines: each has one feed, a journal and Centers of its own, and shares the relay's plugins. */
@NullMarked
package dev.relay.core.lane;

import org.jspecify.annotations.NullMarked;
