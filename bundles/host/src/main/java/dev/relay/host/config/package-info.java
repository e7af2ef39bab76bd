/** Reading and watching configuration files, in one way for all our bundles. Not for plugins. */
@Export
@Version("1.0.0")
@NullMarked
package dev.relay.host.config;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
