package dev.relay.admin.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.relay.api.event.Batch;
import dev.relay.api.event.EventReader;
import dev.relay.host.admin.AdminException;
import dev.relay.host.journal.DeadLetter;
import dev.relay.host.journal.DeadLetters;
import dev.relay.protocol.text.LineWriter;
import java.io.IOException;
import java.io.PrintStream;
import java.time.Instant;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.stream.LongStream;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Completion;
import org.apache.karaf.shell.api.action.Option;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.jspecify.annotations.Nullable;

/** Lists what was rejected, and why. */
@Service
@Command(
        scope = "relay",
        name = "dead-letters",
        description = "List rejected input and refused events, or send them again")
public final class DeadLettersCommand extends ListingCommand {
    private static final int MAX_RESENT = 10_000;

    @Option(name = "--from", description = "List from this number; by default, the newest")
    long from = -1;

    @Option(name = "--limit", description = "List at most so many")
    int limit = 100;

    @Option(name = "--resend", description = "Send these again: numbers and ranges, such as 3,7-9")
    @Nullable
    String resend;

    @Option(name = "--bridge", description = "List the newest of this bridge and its source, which keep their own")
    @Completion(BridgeCompleter.class)
    @Nullable
    String bridge;

    @Override
    void run(PrintStream out) throws IOException {
        Listing listing = new Listing("number", "time", "kind", "origin", "login", "reason", "content", "whole");
        checkedLimit(limit);
        if (bridge != null && (resend != null || from >= 0)) {
            throw new AdminException("a bridge's dead letters can only be listed, from the newest");
        } else if (bridge != null) {
            Services.bridges(context).deadLetters(bridge, limit).forEach(numbered -> add(numbered, listing));
            print(listing, out);
            return;
        } else if (resend != null) {
            print(resend(chosen(resend)), out);
            return;
        }
        long last = relay().status().lastDeadLetter();
        relay().readDeadLetters(from >= 0 ? from : last - limit + 1, numbered -> {
            add(numbered, listing);
            return listing.hasRoom(limit);
        });
        print(listing, out);
        if (!json && last > listing.size()) {
            out.println(listing.size() + " of " + last
                    + " dead letters; --from and --limit choose among those that are kept");
        }
    }

    private static void add(DeadLetters.Numbered numbered, Listing listing) {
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
    }

    private Listing resend(NavigableSet<Long> numbers) {
        Listing listing = new Listing("number", "outcome");
        NavigableSet<Long> left = new TreeSet<>(numbers);
        long last = Math.min(numbers.last(), relay().status().lastDeadLetter());
        relay().readDeadLetters(numbers.first(), numbered -> {
            if (numbered.number() <= last && left.remove(numbered.number())) {
                try {
                    listing.add(numbered.number(), relay().resend(numbered.letter(), Lines::parse));
                } catch (AdminException e) {
                    listing.add(numbered.number(), "not sent: " + e.getMessage());
                }
            }
            return numbered.number() < last;
        });
        left.forEach(number -> listing.add(number, "not sent: there is no such dead letter"));
        return listing;
    }

    private static NavigableSet<Long> chosen(String ranges) {
        NavigableSet<Long> numbers = new TreeSet<>();
        for (String range : ranges.split(",", -1)) {
            String[] ends = range.strip().split("-");
            if (!range.strip().matches("\\d{1,18}(-\\d{1,18})?")
                    || Long.parseLong(ends[0]) > Long.parseLong(ends[ends.length - 1])) {
                throw new AdminException("\"" + range + "\" is no number or range; write --resend 3,7-9");
            }
            LongStream.rangeClosed(Long.parseLong(ends[0]), Long.parseLong(ends[ends.length - 1]))
                    .limit(MAX_RESENT + 1)
                    .forEach(numbers::add);
            if (numbers.size() > MAX_RESENT) {
                throw new AdminException("at most " + MAX_RESENT + " dead letters can be sent at a time");
            }
        }
        return numbers;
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
