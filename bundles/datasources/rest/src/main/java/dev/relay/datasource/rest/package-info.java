/** The datasource adapter for HTTP services that answer in JSON. */
@NullMarked
package dev.relay.datasource.rest;

import org.jspecify.annotations.NullMarked;
