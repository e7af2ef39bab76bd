/** Runs the packaged distribution as its users do, for the tests and the benchmarks. */
@NullMarked
package dev.relay.harness;

import org.jspecify.annotations.NullMarked;
