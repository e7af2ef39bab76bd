/**
 * The journal: checksummed segments on disk, the newest batches in memory, the Centers' cursors, and dead letters.
 * docs/formats.md gives the layout of each file.
 */
@NullMarked
package dev.relay.journal;

import org.jspecify.annotations.NullMarked;
