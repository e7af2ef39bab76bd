/** The Kafka feed handler, and the link for {@code kafka://} addresses. */
@NullMarked
package dev.relay.connector.kafka;

import org.jspecify.annotations.NullMarked;
