package dev.relay.host.journal;

/**
 * How far a Center has come.
 *
 * @param passed nothing up to this sequence number is owed to the Center
 * @param taken the end of the last batch that the Center itself acknowledged; 0 if none. A Center that reports less
 *     has lost data, whereas one that reports less than {@code passed} may only not have been sent any.
 */
public record Cursor(long passed, long taken) {}
