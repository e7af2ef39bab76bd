package dev.relay.admin.shell;

import dev.relay.admin.view.Listing;
import dev.relay.admin.view.Reports;
import java.io.IOException;
import java.io.PrintStream;
import org.apache.karaf.shell.api.action.Argument;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Completion;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.jspecify.annotations.Nullable;

/** Lists the feeds, or the options of one. */
@Service
@Command(scope = "relay", name = "feeds", description = "List the feeds, or the options of one")
public final class FeedsCommand extends ListingCommand {
    @Argument(name = "id", description = "The feed whose options to list")
    @Completion(FeedCompleter.class)
    @Nullable
    String id;

    @Override
    void run(PrintStream out) throws IOException {
        if (id != null) {
            Listing options = new Listing("option", "value");
            relay().feeds().options(id).forEach(options::add);
            print(options, out);
            return;
        }
        print(Reports.feeds(relay().status().feeds()), out, "received");
    }
}
