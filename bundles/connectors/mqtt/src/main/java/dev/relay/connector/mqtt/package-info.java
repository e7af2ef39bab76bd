/** The MQTT feed handler, and the link for {@code mqtt://} addresses. */
@NullMarked
package dev.relay.connector.mqtt;

import org.jspecify.annotations.NullMarked;
