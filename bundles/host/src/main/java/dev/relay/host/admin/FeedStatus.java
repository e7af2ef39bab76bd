package dev.relay.host.admin;

/**
 * A feed, with its counts since core started.
 *
 * @param reason why it is not running; empty if it is
 */
public record FeedStatus(String id, String plugin, State state, String reason, int sessions, InputCounts counts) {
    /** Where a feed is in its life. */
    public enum State {
        WAITING,
        STARTING,
        RUNNING,
        FAILED
    }
}
