package dev.relay.admin.shell;

import dev.relay.admin.view.Listing;
import java.io.IOException;
import java.io.PrintStream;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.lifecycle.Service;

/** Lists the functions of the expression language. */
@Service
@Command(scope = "relay", name = "functions", description = "List the functions that rules can call, vendors' too")
public final class FunctionsCommand extends ListingCommand {
    @Override
    void run(PrintStream out) throws IOException {
        Listing listing = new Listing("function", "gives");
        relay().rules().functions().forEach(listing::add);
        print(listing, out);
    }
}
