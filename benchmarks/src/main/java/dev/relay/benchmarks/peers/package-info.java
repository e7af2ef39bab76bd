/** The job on other products, each set up for speed. Each class with a {@code main} is a process, and takes its ports. */
@NullMarked
package dev.relay.benchmarks.peers;

import org.jspecify.annotations.NullMarked;
