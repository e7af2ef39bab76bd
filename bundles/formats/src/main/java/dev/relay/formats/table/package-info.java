/**
 * Reads tables from files as people save them. {@link dev.relay.formats.table.TableFile} finds the encoding, the
 * delimiter, the header and one type for each column, and says what it could not tell.
 */
@Export
@Version("1.0.0")
@NullMarked
package dev.relay.formats.table;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
