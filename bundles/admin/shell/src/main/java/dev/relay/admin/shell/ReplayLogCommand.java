package dev.relay.admin.shell;

import java.io.PrintStream;
import java.util.List;
import org.apache.karaf.shell.api.action.Argument;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Completion;
import org.apache.karaf.shell.api.action.Option;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.apache.karaf.shell.support.completers.FileCompleter;
import org.jspecify.annotations.Nullable;

/** Publishes the events of message logs again. */
@Service
@Command(scope = "relay", name = "replay", description = "Publish the events of message logs again; Ctrl-C stops")
public final class ReplayLogCommand extends TaskCommand {
    @Option(name = "--login", description = "Who the rows are from; by default, whoever sent each")
    @Nullable
    String login;

    @Option(
            name = "--maxdelay",
            aliases = "--max-delay",
            description = "Keep the logged spacing, up to so many ms between two lines")
    @Nullable
    String maxDelay;

    @Option(name = "--speed", description = "Keep the logged spacing, at this multiple of its pace")
    @Nullable
    String speed;

    @Option(name = "--max-per-second", description = "At most so many rows a second")
    @Nullable
    String perSecond;

    @Option(name = "--from", description = "Only what was logged at this time or later, such as 2024-03-09T10:00")
    @Nullable
    String from;

    @Option(name = "--to", description = "Only what was logged before this time")
    @Nullable
    String to;

    @Option(name = "--types", description = "Only this comma list of object types")
    @Nullable
    String types;

    @Option(name = "--limit", description = "At most so many rows")
    @Nullable
    String limit;

    @Argument(
            name = "files",
            required = true,
            multiValued = true,
            description = "Message logs or files of realtime lines, in order; 'NAME*' is a log with its rolled files")
    @Completion(FileCompleter.class)
    List<String> files;

    @Override
    void run(PrintStream out) {
        runTask(
                "Replay",
                arguments(
                        "file",
                        String.join(",", files),
                        "login",
                        login,
                        "maxdelay",
                        maxDelay,
                        "speed",
                        speed,
                        "max_per_second",
                        perSecond,
                        "from",
                        from,
                        "to",
                        to,
                        "types",
                        types,
                        "limit",
                        limit),
                out);
    }
}
