package dev.relay.admin.shell;

import dev.relay.admin.view.Listing;
import java.io.IOException;
import java.io.PrintStream;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.lifecycle.Service;

/** Lists the settings. */
@Service
@Command(scope = "relay", name = "properties", description = "List the settings in force, with secrets masked")
public final class PropertiesCommand extends ListingCommand {
    @Override
    void run(PrintStream out) throws IOException {
        Listing listing = new Listing("property", "value");
        relay().properties().forEach(listing::add);
        print(listing, out);
    }
}
