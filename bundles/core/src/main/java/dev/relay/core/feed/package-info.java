/** The host's side of feed handlers: their sessions, their threads, and their restarts. */
@NullMarked
package dev.relay.core.feed;

import org.jspecify.annotations.NullMarked;
