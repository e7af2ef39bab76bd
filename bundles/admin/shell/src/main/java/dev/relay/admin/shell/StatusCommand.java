package dev.relay.admin.shell;

import dev.relay.host.admin.FeedStatus;
import dev.relay.host.admin.InputCounts;
import dev.relay.host.admin.Problem;
import dev.relay.host.admin.RelayStatus;
import java.io.IOException;
import java.io.PrintStream;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.jspecify.annotations.Nullable;

/** Shows the whole relay on one screen, with whatever is wrong first. */
@Service
@Command(scope = "relay", name = "status", description = "Show health, problems, the journal, feeds and Centers")
public final class StatusCommand extends ListingCommand {
    @Override
    void run(PrintStream out) throws IOException {
        RelayStatus status = relay().status();
        List<Problem> problems = status.problems();
        boolean healthy = status.healthy();
        Listing feeds =
                new Listing("feed", "plugin", "state", "sessions", "accepted", "dropped", "rejected", "repeats");
        for (FeedStatus feed : status.feeds()) {
            InputCounts counts = feed.counts();
            feeds.add(
                    feed.id(),
                    feed.plugin(),
                    feed.state(),
                    feed.sessions(),
                    counts.accepted(),
                    counts.dropped(),
                    counts.rejected(),
                    counts.repeats());
        }
        Listing centers = CentersCommand.listing(status.centers());
        if (json) {
            Map<String, @Nullable Object> all = new LinkedHashMap<>();
            all.put("relayId", status.relayId());
            all.put("healthy", healthy);
            all.put("uptimeSeconds", status.uptime().toSeconds());
            all.put("problems", listing(problems).objects());
            all.put("journal", status.journal() == null ? null : JournalCommand.summary(status.journal()));
            all.put("deadLetters", status.lastDeadLetter());
            all.put("feeds", feeds.objects());
            all.put("centers", centers.objects());
            Json.print(all, out);
            return;
        }
        long seconds = status.uptime().toSeconds();
        out.printf(
                "Relay %s is %s, up %d:%02d:%02d%n",
                Listing.printable(status.relayId()),
                healthy ? "healthy" : "UNHEALTHY",
                seconds / 3600,
                seconds / 60 % 60,
                seconds % 60);
        printProblems(problems, out);
        if (status.journal() != null) {
            out.println("\nJournal: " + JournalCommand.inWords(status.journal()));
            out.println("Dead letters: " + status.lastDeadLetter());
        }
        for (Listing listing : List.of(feeds, centers)) {
            out.println();
            listing.print(out);
        }
    }

    static Listing listing(List<Problem> problems) {
        Listing listing = new Listing("severity", "message");
        problems.forEach(problem -> listing.add(problem.severity(), problem.message()));
        return listing;
    }

    static void printProblems(List<Problem> problems, PrintStream out) {
        problems.forEach(problem -> out.println(problem.severity() + ": " + Listing.printable(problem.message())));
    }
}
