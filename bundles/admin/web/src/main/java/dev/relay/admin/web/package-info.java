/** The console, {@code /metrics} and {@code /health}. The console's page is in this package's resources. */
@NullMarked
package dev.relay.admin.web;

import org.jspecify.annotations.NullMarked;
