package dev.relay.api.link;

/**
 * How far a Center has come in one journal. A Center that stores this atomically with its data gets each event once.
 *
 * @param epoch the epoch of the last batch that it took
 * @param sequence the last sequence number of that batch
 */
public record Position(long epoch, long sequence) {}
