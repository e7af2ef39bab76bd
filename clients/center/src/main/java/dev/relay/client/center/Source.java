package dev.relay.client.center;

import java.util.UUID;

/**
 * One ordered stream of batches: a relay's journal, as it is sent to one of that relay's Centers. Positions belong to
 * the journal id and the Center's name; the relay's id is for people.
 */
public record Source(String relayId, UUID journalId, String centerName) {
    /** Returns text that names the stream, to store a position under. */
    public String key() {
        return journalId + "/" + centerName;
    }
}
