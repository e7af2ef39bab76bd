/** The message log, and Replay, which reads it. The format is in docs/formats.md. */
@NullMarked
package dev.relay.audit;

import org.jspecify.annotations.NullMarked;
