package dev.relay.admin.shell;

import dev.relay.host.rules.RuleKind;
import dev.relay.host.rules.RuleReport;
import java.io.IOException;
import java.io.PrintStream;
import java.util.Map;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.lifecycle.Service;

/** Lists the transforms and routes, with what each has done. */
@Service
@Command(scope = "relay", name = "rules", description = "List the transforms and routes in order, with their counts")
public final class RulesCommand extends ListingCommand {
    @Override
    void run(PrintStream out) throws IOException {
        RuleReport report = relay().rules().report();
        Listing listing = new Listing(
                "kind",
                "name",
                "priority",
                "line",
                "types",
                "expression",
                "then",
                "matched",
                "dropped",
                "missed",
                "errors",
                "lastError");
        for (RuleReport.Rule rule : report.rules()) {
            Map<String, String> fields = rule.fields();
            listing.add(
                    rule.kind(),
                    rule.name(),
                    Long.valueOf(fields.get("Priority")),
                    rule.line(),
                    fields.get("ObjectTypes"),
                    fields.get("Expression"),
                    fields.get(rule.kind() == RuleKind.ROUTE ? "RouteList" : "Dictionary"),
                    rule.matched(),
                    rule.dropped(),
                    rule.missed(),
                    rule.errors(),
                    rule.lastError());
        }
        print(listing, out);
        if (!json && !report.drops().isEmpty()) {
            Listing drops = new Listing("type", "dropped");
            report.drops().forEach(drops::add);
            out.println();
            drops.print(out);
        }
    }
}
