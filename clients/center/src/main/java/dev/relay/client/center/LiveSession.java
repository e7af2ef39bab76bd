package dev.relay.client.center;

/**
 * A publisher that is connected to a relay now.
 *
 * @param number what its relay knows it by
 * @param remote where it comes from, for an operator to read
 */
public record LiveSession(long number, String login, String feed, String remote) {}
