/** The formats that ship: JSON, JSON Lines, CSV and realtime lines. */
@NullMarked
package dev.relay.formats.codec;

import org.jspecify.annotations.NullMarked;
