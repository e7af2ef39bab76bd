package dev.relay.admin.shell;

import java.io.PrintStream;
import org.apache.karaf.shell.api.action.Argument;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Completion;
import org.apache.karaf.shell.api.action.lifecycle.Service;

/** Removes a datasource's registration. */
@Service
@Command(scope = "center", name = "datasource-remove", description = "Remove a datasource's registration")
@Changes
public final class DatasourceRemoveCommand extends ShellCommand {
    @Argument(name = "name", required = true, description = "The datasource")
    @Completion(DatasourceCompleter.class)
    String name;

    @Override
    void run(PrintStream out) {
        requests().removeDatasource(name);
        out.println("Removed " + name);
    }
}
