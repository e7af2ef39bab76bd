/** What core asks of the transform bundle, and how the Centers of each event are stored with it. */
@Export
@Version("1.0.0")
@NullMarked
package dev.relay.host.rules;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
