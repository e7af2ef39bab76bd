package dev.relay.host.admin;

/**
 * A Center.
 *
 * @param address the one in use, or last tried, without any password
 * @param sent the last sequence number sent
 * @param acknowledged the cursor
 * @param lag the sequence numbers between the cursor and the journal's end
 * @param refused the events that the Center refused since core started
 * @param cut the sequence numbers that were gone before it got them, since core started
 * @param withdrawn the events that it was not sent because their lease had ended, since core started
 * @param failures failed attempts in a row
 * @param reason why it is not getting data; empty if it is
 */
public record CenterStatus(
        String name,
        String address,
        State state,
        long sent,
        long acknowledged,
        long lag,
        long refused,
        long cut,
        long withdrawn,
        int failures,
        String reason) {

    public static final int ALERT_AFTER_FAILURES = 10;

    /** Where a Center's link stands. */
    public enum State {
        /** For the journal, or for the link's plugin. */
        WAITING,
        CONNECTING,
        CONNECTED,
        /** Connected, but held before a damaged range. */
        BLOCKED,
        DISCONNECTED,
        /** No longer configured; its backlog is kept. */
        REMOVED
    }
}
