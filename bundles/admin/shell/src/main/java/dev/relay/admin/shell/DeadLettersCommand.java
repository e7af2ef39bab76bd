package dev.relay.admin.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.relay.api.event.Batch;
import dev.relay.api.event.EventReader;
import dev.relay.host.journal.DeadLetter;
import dev.relay.protocol.text.LineWriter;
import java.io.IOException;
import java.io.PrintStream;
import java.time.Instant;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Option;
import org.apache.karaf.shell.api.action.lifecycle.Service;

/** Lists what was rejected, and why. */
@Service
@Command(scope = "relay", name = "dead-letters", description = "List rejected input and refused events, with reasons")
public final class DeadLettersCommand extends ListingCommand {
    @Option(name = "--from", description = "List from this number; by default, the newest")
    long from = -1;

    @Option(name = "--limit", description = "List at most so many")
    int limit = 100;

    @Override
    void run(PrintStream out) throws IOException {
        long last = relay().status().lastDeadLetter();
        checkedLimit(limit);
        Listing listing = new Listing("number", "time", "kind", "origin", "login", "reason", "content", "whole");
        relay().readDeadLetters(from >= 0 ? from : last - limit + 1, numbered -> {
            DeadLetter letter = numbered.letter();
            listing.add(
                    numbered.number(),
                    Instant.ofEpochMilli(letter.timeMillis()),
                    letter.kind(),
                    letter.origin(),
                    letter.login(),
                    letter.reason(),
                    content(letter),
                    letter.whole());
            return listing.hasRoom(limit);
        });
        print(listing, out);
        if (!json && last > listing.size()) {
            out.println(listing.size() + " of " + last
                    + " dead letters; --from and --limit choose among those that are kept");
        }
    }

    private static String content(DeadLetter letter) {
        byte[] content = letter.content();
        if (letter.kind() == DeadLetter.Kind.INPUT) {
            return new String(content, UTF_8);
        } else if (!letter.whole()) {
            return "";
        }
        EventReader event = new EventReader().reset(Batch.wrap(content, 0, content.length));
        return event.next() ? new LineWriter().toLine(event) : "";
    }
}
