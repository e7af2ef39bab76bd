/** Commands: what a session offers to do when a Center asks. A command ends with the session that defined it. */
@Export
@Version("1.0.0")
@NullMarked
package dev.relay.api.command;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
