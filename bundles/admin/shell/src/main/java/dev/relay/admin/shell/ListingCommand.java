package dev.relay.admin.shell;

import java.io.IOException;
import java.io.PrintStream;
import org.apache.karaf.shell.api.action.Option;

/** A command that prints a table, or the same as JSON. */
public abstract class ListingCommand extends ShellCommand {
    @Option(name = "--json", description = "Print JSON")
    boolean json;

    void print(Listing listing, PrintStream out) throws IOException {
        if (json) {
            Json.print(listing.objects(), out);
        } else {
            listing.print(out);
        }
    }
}
