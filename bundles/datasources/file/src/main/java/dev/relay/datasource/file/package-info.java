/** The datasource adapter for files under a root that the admin sets. */
@NullMarked
package dev.relay.datasource.file;

import org.jspecify.annotations.NullMarked;
