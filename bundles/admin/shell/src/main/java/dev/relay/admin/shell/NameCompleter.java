package dev.relay.admin.shell;

import java.util.List;
import java.util.stream.Stream;
import org.apache.karaf.shell.api.action.lifecycle.Reference;
import org.apache.karaf.shell.api.console.CommandLine;
import org.apache.karaf.shell.api.console.Completer;
import org.apache.karaf.shell.support.completers.StringsCompleter;
import org.osgi.framework.BundleContext;

/** Completes from names that are looked up at each key press. */
public abstract class NameCompleter implements Completer {
    @Reference
    BundleContext context;

    abstract Stream<String> names();

    @Override
    public int complete(org.apache.karaf.shell.api.console.Session session, CommandLine line, List<String> candidates) {
        return new StringsCompleter(names().map(Listing::printable).toList()).complete(session, line, candidates);
    }
}
