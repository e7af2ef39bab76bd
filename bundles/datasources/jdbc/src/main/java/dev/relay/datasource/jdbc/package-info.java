/** The datasource adapter for SQL databases, whose drivers it finds as services. */
@NullMarked
package dev.relay.datasource.jdbc;

import org.jspecify.annotations.NullMarked;
