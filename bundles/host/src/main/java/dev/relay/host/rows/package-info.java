/** What those who keep rows have in common: their weight in the heap, and their files. */
@Export
@Version("1.0.0")
@NullMarked
package dev.relay.host.rows;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
