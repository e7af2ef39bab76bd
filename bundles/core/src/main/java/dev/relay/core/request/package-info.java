/** Serves what Centers ask for, each request on a thread of its own. */
@NullMarked
package dev.relay.core.request;

import org.jspecify.annotations.NullMarked;
