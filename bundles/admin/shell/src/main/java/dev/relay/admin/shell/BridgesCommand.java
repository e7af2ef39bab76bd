package dev.relay.admin.shell;

import dev.relay.host.admin.BridgeStatus;
import dev.relay.host.admin.Bridges;
import java.io.IOException;
import java.io.PrintStream;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.lifecycle.Service;

/** Lists the bridges. */
@Service
@Command(scope = "relay", name = "bridges", description = "List the bridges, with their state, counts and lag")
public final class BridgesCommand extends ListingCommand {
    @Override
    void run(PrintStream out) throws IOException {
        Bridges bridges = Services.bridges(context);
        Listing listing = new Listing(
                "name",
                "state",
                "source",
                "topic",
                "destination",
                "ha",
                "received",
                "filtered",
                "looped",
                "rejected",
                "delivered",
                "dropped",
                "lag",
                "reason");
        for (BridgeStatus bridge : bridges.status()) {
            listing.add(
                    bridge.name(),
                    bridge.state(),
                    bridge.source(),
                    bridge.topic(),
                    bridge.destination(),
                    bridge.ha(),
                    bridge.received(),
                    bridge.filtered(),
                    bridge.looped(),
                    bridge.rejected(),
                    bridge.delivered(),
                    bridge.dropped(),
                    bridge.lag(),
                    bridge.reason());
        }
        if (!json) {
            StatusCommand.printProblems(bridges.problems(), out);
        }
        print(listing, out);
    }
}
