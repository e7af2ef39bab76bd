/** RabbitMQ, in and out. A message's topic is its routing key. */
@NullMarked
package dev.relay.connector.rabbitmq;

import org.jspecify.annotations.NullMarked;
