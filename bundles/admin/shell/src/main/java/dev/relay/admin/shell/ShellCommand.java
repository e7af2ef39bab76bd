package dev.relay.admin.shell;

import dev.relay.host.admin.AdminException;
import dev.relay.host.admin.Administration;
import dev.relay.host.center.CenterRequests;
import dev.relay.host.config.Causes;
import java.io.PrintStream;
import org.apache.karaf.shell.api.action.Action;
import org.apache.karaf.shell.api.action.lifecycle.Reference;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.BundleContext;

/** What every command has. Karaf shows an exception as one line, and does not show a result. */
public abstract class ShellCommand implements Action {
    @Reference
    BundleContext context;

    abstract void run(PrintStream out) throws Exception;

    @Override
    public final @Nullable Object execute() throws Exception {
        // Karaf names the thread after the whole command line, and the log shows that name.
        Thread thread = Thread.currentThread();
        thread.setName(thread.getName().split("\\s", 2)[0]);
        try {
            run(System.out);
        } catch (AdminException e) {
            throw new AdminException(Listing.printable(Causes.describe(e)), e);
        }
        return null;
    }

    Administration relay() {
        return Services.relay(context);
    }

    CenterRequests requests() {
        return Services.requests(context);
    }

    static int checkedLimit(int limit) {
        if (limit < 1 || limit > 100_000) {
            throw new AdminException("--limit must be from 1 to 100000");
        }
        return limit;
    }
}
