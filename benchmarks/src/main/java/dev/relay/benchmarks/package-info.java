/** Measures the packaged relay from outside. docs/performance.md gives the method and the figures. */
@NullMarked
package dev.relay.benchmarks;

import org.jspecify.annotations.NullMarked;
