/** Runs datasource adapters within their limits: for core, for lookup tables, and for the reference Center. */
@Export
@Version("1.0.0")
@NullMarked
package dev.relay.host.datasource;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
