package dev.relay.admin.shell;

import static java.util.Objects.requireNonNullElse;

import dev.relay.host.admin.AdminException;
import dev.relay.host.admin.Deployments;
import dev.relay.host.admin.PluginStatus;
import dev.relay.host.admin.Problem;
import dev.relay.host.config.Suggestions;
import java.io.IOException;
import java.io.PrintStream;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.apache.karaf.shell.api.action.Argument;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Completion;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.jspecify.annotations.Nullable;

/** Lists the plugins, or the options of one. */
@Service
@Command(
        scope = "relay",
        name = "plugins",
        description = "List the plugins and any that cannot be used, or the options of one")
public final class PluginsCommand extends ListingCommand {
    @Argument(name = "type", description = "The plugin whose options to list")
    @Completion(PluginCompleter.class)
    @Nullable
    String type;

    @Override
    void run(PrintStream out) throws IOException {
        List<PluginStatus> plugins = relay().plugins();
        if (type != null) {
            print(optionsOf(type, plugins), out);
            return;
        }
        Listing listing = new Listing("kind", "type", "bundle", "version", "state", "users", "reason");
        plugins.stream()
                .sorted(Comparator.comparing(PluginStatus::kind).thenComparing(PluginStatus::type))
                .forEach(plugin -> listing.add(
                        plugin.kind(),
                        plugin.type(),
                        plugin.origin().bundle(),
                        plugin.origin().version(),
                        plugin.state(),
                        plugin.users(),
                        plugin.reason()));
        List<Problem> problems = Services.find(context, Deployments.class)
                .map(Deployments::problems)
                .orElse(List.of());
        if (json) {
            problems.forEach(problem ->
                    listing.add("bundle", "", "", "", PluginStatus.State.FAILED, List.of(), problem.message()));
        } else {
            StatusCommand.printProblems(problems, out);
        }
        print(listing, out);
    }

    private static Listing optionsOf(String type, List<PluginStatus> plugins) {
        Listing listing = new Listing("plugin", "option", "type", "default", "help");
        Set<String> kinds = new HashSet<>();
        plugins.stream()
                .filter(plugin -> plugin.type().equals(type) && kinds.add(plugin.kind()))
                .forEach(plugin -> plugin.options()
                        .forEach(option -> listing.add(
                                plugin.kind(),
                                option.name(),
                                option.secret()
                                        ? "secret"
                                        : option.type().toString().toLowerCase(Locale.ROOT),
                                option.secret() ? "" : requireNonNullElse(option.defaultValue(), ""),
                                option.help())));
        if (kinds.isEmpty()) {
            throw new AdminException("no installed plugin has the type \"" + type + "\""
                    + Suggestions.ifClose(
                            type, plugins.stream().map(PluginStatus::type).toList()));
        }
        return listing;
    }
}
