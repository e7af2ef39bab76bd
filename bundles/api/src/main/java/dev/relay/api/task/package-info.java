/** Tasks: work that a publisher starts with a {@code V} line, or an admin in the shell, and that publishes rows. */
@Export
@Version("1.0.0")
@NullMarked
package dev.relay.api.task;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
