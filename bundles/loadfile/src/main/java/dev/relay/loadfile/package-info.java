/** LoadFile: publishes the rows of a file. */
@NullMarked
package dev.relay.loadfile;

import org.jspecify.annotations.NullMarked;
