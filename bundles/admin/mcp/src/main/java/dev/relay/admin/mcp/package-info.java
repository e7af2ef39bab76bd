/** The Model Context Protocol, over streamable HTTP. */
@NullMarked
package dev.relay.admin.mcp;

import org.jspecify.annotations.NullMarked;
