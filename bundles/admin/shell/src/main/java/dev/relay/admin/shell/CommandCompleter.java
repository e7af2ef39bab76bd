package dev.relay.admin.shell;

import java.util.stream.Stream;
import org.apache.karaf.shell.api.action.lifecycle.Service;

/** Completes the ids of publishers' commands. */
@Service
public final class CommandCompleter extends NameCompleter {
    @Override
    Stream<String> names() {
        return Services.requests(context).commands().stream()
                .map(command -> command.definition().id());
    }
}
