package dev.relay.admin.shell;

import dev.relay.host.admin.CenterStatus;
import java.io.IOException;
import java.io.PrintStream;
import java.util.List;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.lifecycle.Service;

/** Lists the Centers. */
@Service
@Command(scope = "relay", name = "centers", description = "List the Centers, and how far each has come")
public final class CentersCommand extends ListingCommand {
    @Override
    void run(PrintStream out) throws IOException {
        print(listing(relay().centers()), out);
    }

    static Listing listing(List<CenterStatus> centers) {
        Listing listing = new Listing(
                "name",
                "address",
                "state",
                "sent",
                "acknowledged",
                "lag",
                "refused",
                "cut",
                "withdrawn",
                "failures",
                "reason");
        for (CenterStatus center : centers) {
            listing.add(
                    center.name(),
                    center.address(),
                    center.state(),
                    center.sent(),
                    center.acknowledged(),
                    center.lag(),
                    center.refused(),
                    center.cut(),
                    center.withdrawn(),
                    center.failures(),
                    center.reason());
        }
        return listing;
    }
}
