package dev.relay.api.task;

import dev.relay.api.feed.Session;
import dev.relay.api.plugin.Options;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import org.osgi.annotation.versioning.ProviderType;

/** One run's way into the relay. The host closes its sessions at the end, once their commits are safe. */
@ProviderType
public interface TaskContext {
    Options options();

    /** Returns the login of whoever started it. */
    String login();

    Session open(String login);

    /** Opens a session for events that have come before, and that the message log therefore leaves out. */
    Session openForReplay(String login);

    /** Returns the real path of a file that the caller has named, or throws if there is none that it may read. */
    Path file(String name) throws IOException;

    /** Like {@link #file}, but the relay's own message logs are allowed too. */
    Path fileOrLog(String name) throws IOException;

    /**
     * Reports how far it has come, or throws {@link CancellationException} if it is to stop.
     *
     * @param fraction from 0 to 1; each pass over the input may start from 0 again
     * @param place up to where all is committed, such as {@code line 120}; empty if nothing is
     */
    void progress(double fraction, String place);

    /** Waits, as to keep to a rate. */
    void pause(Duration time) throws InterruptedException;
}
