package dev.relay.api.event;

/** What an event does to its row. */
public enum EventKind {
    /** Inserts a row or, if one has the event's id, changes the fields that the event carries. */
    UPSERT,
    /** Removes the row that has the event's id. */
    DELETE
}
