/**
 * Sequencer, journal and cursors: the unit that takes commits and gets them to Centers. One thread writes the journal,
 * and each Center has a thread that reads it and one that watches that.
 */
@NullMarked
package dev.relay.core.pipeline;

import org.jspecify.annotations.NullMarked;
