package dev.relay.admin.shell;

import dev.relay.admin.view.Json;
import dev.relay.admin.view.Listing;
import dev.relay.api.command.CommandCall;
import dev.relay.api.command.CommandResponse;
import dev.relay.api.link.Request;
import java.io.IOException;
import java.io.PrintStream;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.karaf.shell.api.action.Argument;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Completion;
import org.apache.karaf.shell.api.action.Option;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.jspecify.annotations.Nullable;

/** Runs a publisher's command. */
@Service
@Command(scope = "center", name = "call", description = "Run a publisher's command, and print its answer")
@Changes
public final class CallCommand extends ListingCommand {
    @Option(name = "--relay", description = "The relay's id, if several have the command")
    @Completion(RelayCompleter.class)
    @Nullable
    String relayId;

    @Option(name = "--session", description = "The session's number, if several logins have the command")
    long session;

    @Option(name = "--timeout", description = "How long to wait for the answer")
    String timeout = "30s";

    @Argument(index = 0, name = "id", required = true, description = "The command; center:commands lists them")
    @Completion(CommandCompleter.class)
    String id;

    @Argument(
            index = 1,
            name = "arguments",
            multiValued = true,
            description = "name=value ...; write 'name=\"12\"' to keep a number text")
    @Nullable
    List<String> arguments;

    @Override
    void run(PrintStream out) throws IOException {
        Map<String, @Nullable Object> values = new LinkedHashMap<>();
        Pairs.of(arguments).forEach((name, text) -> values.put(name, Values.forPublisher(text)));
        CommandCall call = new CommandCall(id, user(), values);
        CommandResponse response =
                requests().call(relayId, new Request.Call(call, session, Values.duration("--timeout", timeout)));
        if (json) {
            Json.print(
                    new TreeMap<>(Map.of(
                            "status", response.status(), "message", response.message(), "fields", response.fields())),
                    out);
            return;
        }
        response.message().lines().forEach(line -> out.println(Listing.printable(line)));
        if (response.status() != 0
                || response.message().isEmpty()
                || !response.fields().isEmpty()) {
            out.println(Listing.printable("(status " + response.status()
                    + (response.fields().isEmpty() ? "" : ", " + response.fields()) + ")"));
        }
    }
}
