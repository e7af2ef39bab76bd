package dev.relay.admin.shell;

import dev.relay.admin.view.Listing;
import java.io.IOException;
import java.io.PrintStream;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.lifecycle.Service;

/** Lists the sessions of the reference Center's relays. */
@Service
@Command(scope = "center", name = "sessions", description = "List the live sessions of the Center's relays")
public final class CenterSessionsCommand extends ListingCommand {
    @Override
    void run(PrintStream out) throws IOException {
        Listing listing = new Listing("relay", "session", "login", "feed", "remote");
        requests()
                .sessions()
                .forEach(each -> listing.add(each.relay(), each.session(), each.login(), each.feed(), each.remote()));
        print(listing, out);
    }
}
