package dev.relay.admin.shell;

import dev.relay.admin.view.Listing;
import java.io.PrintStream;
import org.apache.karaf.shell.api.action.Argument;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Completion;
import org.apache.karaf.shell.api.action.lifecycle.Service;

/** Frees the backlog of a removed Center. */
@Service
@Command(
        scope = "relay",
        name = "center-forget",
        description = "Free the backlog of a Center that was removed from ami.centers")
@Changes
public final class CenterForgetCommand extends ShellCommand {
    @Argument(name = "name", required = true, description = "The removed Center")
    @Completion(RemovedCenterCompleter.class)
    String name;

    @Override
    void run(PrintStream out) {
        long backlog = relay().forgetCenter(name);
        out.println("Forgot " + Listing.printable(name) + ", and its backlog of " + backlog);
    }
}
