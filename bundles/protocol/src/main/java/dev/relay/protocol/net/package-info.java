/** Addresses and TLS, set up in one way for every listener and link. */
@Export
@Version("1.0.0")
@NullMarked
package dev.relay.protocol.net;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
