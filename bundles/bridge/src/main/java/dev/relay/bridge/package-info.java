/**
 * Moves messages between brokers. Each row of the file is a Center of a lane, whose feed is the row's source; messages travel
 * through it whole, in the format {@code raw}.
 */
@NullMarked
package dev.relay.bridge;

import org.jspecify.annotations.NullMarked;
