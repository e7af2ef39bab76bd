package dev.relay.host.journal;

/**
 * How far a Center has come.
 *
 * @param passed nothing up to this sequence number is owed to the Center
 * @param taken the end of the last batch that the Center itself acknowledged; 0 if none. A Center that reports less
 *     has lost data, whereas one that reports less than {@code passed} may only not have been sent any.
 */
public record Cursor(long passed, long taken) {
    /** In place of {@code taken}, from an admin's move back until the Center acknowledges a batch: what it holds does not count. */
    public static final long REWOUND = -1;

    public boolean isRewound() {
        return taken == REWOUND;
    }
}
