package dev.relay.admin.shell;

import dev.relay.host.admin.InputCounts;
import dev.relay.host.admin.SessionStatus;
import java.io.IOException;
import java.io.PrintStream;
import java.time.temporal.ChronoUnit;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.lifecycle.Service;

/** Lists the open sessions. */
@Service
@Command(scope = "relay", name = "sessions", description = "List the publishers' open sessions")
public final class SessionsCommand extends ListingCommand {
    @Override
    void run(PrintStream out) throws IOException {
        Listing listing = new Listing(
                "id",
                "feed",
                "login",
                "remote",
                "stream",
                "opened",
                "accepted",
                "dropped",
                "rejected",
                "repeats",
                "counters");
        for (SessionStatus session : relay().sessions()) {
            InputCounts counts = session.counts();
            listing.add(
                    session.id(),
                    session.feed(),
                    session.login(),
                    session.remote(),
                    session.source(),
                    session.opened().truncatedTo(ChronoUnit.SECONDS),
                    counts.accepted(),
                    counts.dropped(),
                    counts.rejected(),
                    counts.repeats(),
                    session.counters());
        }
        print(listing, out);
    }
}
