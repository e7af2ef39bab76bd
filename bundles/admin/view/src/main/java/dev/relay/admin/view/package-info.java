/** What the shell, the console and MCP all show, so that they show the same. It is not for plugins. */
@Export
@NullMarked
package dev.relay.admin.view;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
