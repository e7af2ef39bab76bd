package dev.relay.admin.shell;

import dev.relay.admin.view.Listing;
import java.io.PrintStream;
import org.apache.karaf.shell.api.action.Argument;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Completion;
import org.apache.karaf.shell.api.action.lifecycle.Service;

/** Frees the backlog of a removed bridge. */
@Service
@Command(
        scope = "relay",
        name = "bridge-forget",
        description = "Free the backlog of a bridge that was removed from its file")
@Changes
public final class BridgeForgetCommand extends ShellCommand {
    @Argument(name = "name", required = true, description = "The removed bridge")
    @Completion(BridgeCompleter.class)
    String name;

    @Override
    void run(PrintStream out) {
        long backlog = Services.bridges(context).forget(name);
        out.println("Forgot " + Listing.printable(name) + ", and its backlog of " + backlog);
    }
}
