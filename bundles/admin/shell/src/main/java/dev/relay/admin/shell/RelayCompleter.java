package dev.relay.admin.shell;

import java.util.stream.Stream;
import org.apache.karaf.shell.api.action.lifecycle.Service;

/** Completes the ids of the reference Center's relays. */
@Service
public final class RelayCompleter extends NameCompleter {
    @Override
    Stream<String> names() {
        return Services.requests(context).relays().stream();
    }
}
