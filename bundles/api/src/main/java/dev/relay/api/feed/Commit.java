package dev.relay.api.feed;

import java.util.concurrent.CompletableFuture;
import org.osgi.annotation.versioning.ProviderType;

/** The two points at which a handler may acknowledge its source. The futures fail if the relay stops first. */
@ProviderType
public interface Commit {
    /**
     * Completes when this commit and the session's earlier ones are in the journal: synced to disk with guaranteed
     * messaging, queued in memory without.
     */
    CompletableFuture<Void> safe();

    /** Completes when the Centers that the session's events have been routed to have acknowledged them too; fails if they are cut before that. */
    CompletableFuture<Void> delivered();
}
