package dev.relay.admin.shell;

import java.util.HashMap;
import java.util.Map;
import org.apache.karaf.shell.api.action.Completion;
import org.apache.karaf.shell.api.action.Option;
import org.jspecify.annotations.Nullable;

/** A command that writes a route. */
public abstract class RouteCommand extends RuleCommand {
    @Option(name = "--messages", description = "A comma list of O, D, C and S; a new route takes *")
    @Nullable
    String messages;

    @Option(name = "--params", description = "Declarations, such as 'qty Long nonull, venue String'")
    @Nullable
    String params;

    @Option(name = "--centers", description = "A comma list of Centers; * for all, and '' for none")
    @Completion(CenterCompleter.class)
    @Nullable
    String centers;

    @Override
    Map<String, @Nullable String> ownFields() {
        Map<String, @Nullable String> fields = new HashMap<>();
        fields.put("MessageTypes", messages);
        fields.put("ParamTypes", params);
        fields.put("RouteList", centers);
        return fields;
    }
}
