/** What the console and MCP register with the HTTP server, and what it gives them. It is not for plugins. */
@Export
@NullMarked
package dev.relay.admin.http;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
