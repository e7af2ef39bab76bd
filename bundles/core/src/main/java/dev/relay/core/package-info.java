/** Puts configuration, plugins, feeds and the pipeline together. It knows no connector, format or protocol. */
@NullMarked
package dev.relay.core;

import org.jspecify.annotations.NullMarked;
