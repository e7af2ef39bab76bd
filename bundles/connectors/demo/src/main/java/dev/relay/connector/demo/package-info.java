/** A simulated market, for seeing a relay at work. */
@NullMarked
package dev.relay.connector.demo;

import org.jspecify.annotations.NullMarked;
