/** The {@code relay:} and {@code center:} commands: thin views over the administration service and the tables. */
@NullMarked
package dev.relay.admin.shell;

import org.jspecify.annotations.NullMarked;
