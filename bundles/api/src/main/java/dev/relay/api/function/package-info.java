/** Adds functions to the expression language of transforms, dictionaries and routes. */
@Export
@Version("1.0.0")
@NullMarked
package dev.relay.api.function;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
