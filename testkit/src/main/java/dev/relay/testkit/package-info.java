/** Runs a feed handler in a plain test, with no Karaf and no relay. */
@NullMarked
package dev.relay.testkit;

import org.jspecify.annotations.NullMarked;
