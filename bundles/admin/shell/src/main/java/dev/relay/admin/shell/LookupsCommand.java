package dev.relay.admin.shell;

import dev.relay.admin.view.Listing;
import java.io.IOException;
import java.io.PrintStream;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.lifecycle.Service;

/** Lists the lookup tables. */
@Service
@Command(scope = "relay", name = "lookups", description = "List the lookup tables")
public final class LookupsCommand extends ListingCommand {
    @Override
    void run(PrintStream out) throws IOException {
        Listing listing = new Listing("name", "source", "rows", "bytes", "columns");
        relay().rules()
                .report()
                .tables()
                .forEach(table ->
                        listing.add(table.name(), table.source(), table.rows(), table.bytes(), table.columns()));
        print(listing, out);
    }
}
