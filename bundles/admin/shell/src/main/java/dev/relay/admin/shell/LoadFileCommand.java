package dev.relay.admin.shell;

import java.io.PrintStream;
import org.apache.karaf.shell.api.action.Argument;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Completion;
import org.apache.karaf.shell.api.action.Option;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.apache.karaf.shell.support.completers.FileCompleter;
import org.jspecify.annotations.Nullable;

/** Publishes the rows of a file. */
@Service
@Command(scope = "relay", name = "loadfile", description = "Publish the rows of a file; Ctrl-C stops")
public final class LoadFileCommand extends TaskCommand {
    @Option(name = "--type", description = "The object type; by default FILE: and the file's name")
    @Nullable
    String type;

    @Option(name = "--id", description = "The column that gives each row's id")
    @Nullable
    String id;

    @Option(name = "--dry-run", description = "Show how the file is read, and publish nothing")
    boolean dryRun;

    @Option(name = "--login", description = "Who the rows are from")
    @Nullable
    String login;

    @Option(name = "--limit", description = "At most so many rows")
    @Nullable
    String limit;

    @Option(name = "--mps", description = "At most so many rows a second")
    @Nullable
    String perSecond;

    @Option(name = "--columns", description = "A comma list of names, for a file without a header")
    @Nullable
    String columns;

    @Option(
            name = "--classes",
            description = "A comma list of one type for each column, such as 'String,Date(yyyyMMdd),Double,Skip'")
    @Nullable
    String classes;

    @Option(name = "--delim", description = "The delimiter: one character, tab or space")
    @Nullable
    String delimiter;

    @Option(name = "--quotes", description = "The quote character, or none")
    @Nullable
    String quotes;

    @Option(name = "--null", description = "Text that means null")
    @Nullable
    String nullText;

    @Option(name = "--skip", description = "Lines to skip at the start")
    @Nullable
    String skip;

    @Option(name = "--decimal", description = "The decimal mark: point or comma")
    @Nullable
    String decimal;

    @Option(name = "--encoding", description = "The character set")
    @Nullable
    String encoding;

    @Option(name = "--sheet", description = "The worksheet's name, or its number from 1")
    @Nullable
    String sheet;

    @Argument(
            name = "file",
            required = true,
            description = "Delimited text, JSON Lines, JSON or xlsx; it may be gzipped")
    @Completion(FileCompleter.class)
    String file;

    @Override
    @Nullable
    String change() throws IllegalAccessException {
        return dryRun ? null : super.change();
    }

    @Override
    void run(PrintStream out) {
        runTask(
                "LoadFile",
                arguments(
                        "file",
                        file,
                        "type",
                        type,
                        "id",
                        id,
                        "dry_run",
                        dryRun,
                        "login",
                        login,
                        "limit",
                        limit,
                        "mps",
                        perSecond,
                        "columns",
                        columns,
                        "classes",
                        classes,
                        "delim",
                        delimiter,
                        "quotes",
                        quotes,
                        "null",
                        nullText,
                        "skip",
                        skip,
                        "decimal",
                        decimal,
                        "encoding",
                        encoding,
                        "sheet",
                        sheet),
                out);
    }
}
