package dev.relay.admin.shell;

import dev.relay.admin.view.Reports;
import java.io.IOException;
import java.io.PrintStream;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.lifecycle.Service;

/** Lists the open sessions. */
@Service
@Command(scope = "relay", name = "sessions", description = "List the publishers' open sessions")
public final class SessionsCommand extends ListingCommand {
    @Override
    void run(PrintStream out) throws IOException {
        print(Reports.sessions(relay().sessions()), out);
    }
}
