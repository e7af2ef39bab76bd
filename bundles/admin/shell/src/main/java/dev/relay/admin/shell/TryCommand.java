package dev.relay.admin.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.relay.api.event.BatchWriter;
import dev.relay.host.rules.Explanation;
import dev.relay.host.rules.RuleKind;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import org.apache.karaf.shell.api.action.Argument;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Completion;
import org.apache.karaf.shell.api.action.Option;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.apache.karaf.shell.support.completers.FileCompleter;
import org.jspecify.annotations.Nullable;

/** Explains what the rules would make of a line. */
@Service
@Command(
        scope = "relay",
        name = "try",
        description = "Explain what the rules would make of a line, and publish nothing")
public final class TryCommand extends ListingCommand {
    @Option(name = "--folder", description = "Use the rules of a staged copy of etc, and not those in force")
    @Completion(FileCompleter.class)
    @Nullable
    String folder;

    @Argument(name = "line", required = true, description = "An O or D line, in single quotes")
    String line;

    @Override
    void run(PrintStream out) throws IOException {
        BatchWriter event = new BatchWriter().login("shell");
        try {
            Lines.parse(line.getBytes(UTF_8), "shell", event);
        } catch (IllegalArgumentException e) {
            throw Lines.refusal(line, e);
        }
        Explanation explanation = relay().rules().explain(event.batch(), folder == null ? null : Path.of(folder));
        if (json) {
            printJson(explanation, out);
            return;
        }
        String subject = "";
        for (Explanation.Step step : explanation.steps()) {
            String about = (step.kind() == RuleKind.ROUTE ? "Routes for " : "Transforms for ") + step.event();
            if (!about.equals(subject)) {
                out.println(Listing.printable(about));
            }
            subject = about;
            out.println(Listing.printable("  " + step.rule() + " " + step.outcome()));
        }
        for (Explanation.Output output : explanation.outputs()) {
            out.println(Listing.printable((output.centers().isEmpty()
                            ? "Dropped, with no Center"
                            : "To " + String.join(", ", output.centers()))
                    + ": " + output.line()));
        }
        explanation.rejections().forEach(reason -> out.println(Listing.printable("Dead letter: " + reason)));
        if (explanation.outputs().isEmpty() && explanation.rejections().isEmpty()) {
            out.println("Dropped: no transform takes it");
        }
    }

    private static void printJson(Explanation explanation, PrintStream out) throws IOException {
        Listing steps = new Listing("kind", "rule", "event", "outcome");
        explanation.steps().forEach(step -> steps.add(step.kind(), step.rule(), step.event(), step.outcome()));
        Listing outputs = new Listing("line", "centers");
        explanation.outputs().forEach(output -> outputs.add(output.line(), output.centers()));
        Json.print(
                new TreeMap<>(Map.of(
                        "steps",
                        steps.objects(),
                        "outputs",
                        outputs.objects(),
                        "deadLetters",
                        explanation.rejections())),
                out);
    }
}
