/** What every kind of plugin has: a type name, and declared options that the host checks, explains and masks. */
@Export
@Version("1.0.0")
@NullMarked
package dev.relay.api.plugin;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
