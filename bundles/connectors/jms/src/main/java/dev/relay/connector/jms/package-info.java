/** The JMS feed handler, and the link for {@code jms:} addresses. Both work with any provider of Jakarta Messaging. */
@NullMarked
package dev.relay.connector.jms;

import org.jspecify.annotations.NullMarked;
