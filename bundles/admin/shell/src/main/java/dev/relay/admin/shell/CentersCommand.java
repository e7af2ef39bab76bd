package dev.relay.admin.shell;

import dev.relay.admin.view.Reports;
import java.io.IOException;
import java.io.PrintStream;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.lifecycle.Service;

/** Lists the Centers. */
@Service
@Command(scope = "relay", name = "centers", description = "List the Centers, and how far each has come")
public final class CentersCommand extends ListingCommand {
    @Override
    void run(PrintStream out) throws IOException {
        print(Reports.centers(relay().centers()), out, "routed", "delivered", "withdrawn");
    }
}
