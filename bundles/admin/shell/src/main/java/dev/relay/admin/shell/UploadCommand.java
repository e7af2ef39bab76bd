package dev.relay.admin.shell;

import dev.relay.admin.view.Listing;
import dev.relay.api.datasource.Operation;
import dev.relay.api.link.Answer;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.List;
import org.apache.karaf.shell.api.action.Argument;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Completion;
import org.apache.karaf.shell.api.action.Option;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.apache.karaf.shell.support.completers.FileCompleter;
import org.jspecify.annotations.Nullable;

/** Uploads a file's rows to a datasource. */
@Service
@Command(scope = "center", name = "upload", description = "Store a file's rows in a datasource's table: all, or none")
@Changes
public final class UploadCommand extends ShellCommand {
    @Option(name = "--timeout", description = "How long it may take")
    String timeout = "60s";

    @Argument(index = 0, name = "datasource", required = true, description = "center:datasources lists them")
    @Completion(DatasourceCompleter.class)
    String datasource;

    @Argument(index = 1, name = "table", required = true, description = "The table")
    String table;

    @Argument(
            index = 2,
            name = "file",
            required = true,
            description = "A delimited, JSON or JSON Lines file on the Center's host")
    @Completion(FileCompleter.class)
    String file;

    @Argument(
            index = 3,
            name = "layout",
            multiValued = true,
            description = "name=value ...: encoding, delim, quotes, null, skip, columns, classes, decimal")
    @Nullable
    List<String> layout;

    @Override
    void run(PrintStream out) {
        Answer.Rows stored = requests()
                .upload(
                        datasource,
                        Operation.upload(table).withTimeout(Values.duration("--timeout", timeout)),
                        Path.of(file),
                        Pairs.of(layout),
                        note -> out.println(Listing.printable("Note: " + note)));
        out.println("Uploaded " + stored.count() + " rows");
    }
}
