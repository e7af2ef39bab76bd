/** The link for {@code jdbc:} addresses, which keeps a table for each object type. */
@NullMarked
package dev.relay.connector.sql;

import org.jspecify.annotations.NullMarked;
