/** The HTTP server and its access rules. It is on Netty, which the relay has anyway, and shares no thread with the feeds. */
@NullMarked
package dev.relay.admin.http.server;

import org.jspecify.annotations.NullMarked;
