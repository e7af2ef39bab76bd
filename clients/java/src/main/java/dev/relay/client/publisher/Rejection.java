package dev.relay.client.publisher;

/**
 * A row that the relay refused, and keeps as a dead letter.
 *
 * @param number what {@link RelayPublisher#publish} returned for it
 */
public record Rejection(long number, String reason) {}
