package dev.relay.admin.shell;

import dev.relay.admin.view.Listing;
import java.io.IOException;
import java.io.PrintStream;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.lifecycle.Service;

/** Lists the reference Center's datasources. */
@Service
@Command(scope = "center", name = "datasources", description = "List the registered datasources")
public final class DatasourcesCommand extends ListingCommand {
    @Override
    void run(PrintStream out) throws IOException {
        Listing listing = new Listing("name", "adapter", "url", "user", "runsAt", "options");
        requests()
                .datasources()
                .forEach(each -> listing.add(
                        each.name(), each.adapter(), each.url(), each.user(), each.runsAt(), each.options()));
        print(listing, out);
    }
}
