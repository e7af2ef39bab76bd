package dev.relay.admin.shell;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.relay.api.event.BatchWriter;
import dev.relay.api.feed.Session;
import dev.relay.host.admin.AdminException;
import dev.relay.host.config.Causes;
import dev.relay.protocol.text.LineException;
import dev.relay.protocol.text.LineParser;
import java.io.PrintStream;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.karaf.shell.api.action.Argument;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Option;
import org.apache.karaf.shell.api.action.lifecycle.Service;

/** Publishes one line. */
@Service
@Command(scope = "relay", name = "publish", description = "Publish one O or D line")
public final class PublishCommand extends ShellCommand {
    private static final int MAX_LINE_BYTES = 1 << 20;

    @Option(name = "--login", description = "Who the event is from")
    String login = "shell";

    @Argument(
            name = "line",
            required = true,
            description = "The line, in single quotes: 'O|T=\"Quote\"|I=\"IBM\"|px=1.5D'")
    String line;

    @Override
    void run(PrintStream out) throws InterruptedException {
        byte[] bytes = line.getBytes(UTF_8);
        try (Session session = relay().openSession(login)) {
            try {
                parse(bytes, session.writer());
            } catch (LineException e) {
                session.reject(e.getMessage(), bytes);
                session.commit();
                throw new AdminException(
                        Listing.printable(e.getMessage())
                                + (line.contains("|") ? "" : "; put the whole line in single quotes"),
                        e);
            }
            session.commit().safe().get(10, TimeUnit.SECONDS);
            out.println("Published");
        } catch (TimeoutException e) {
            throw new AdminException("the line is queued, but not in the journal yet; relay:status says why", e);
        } catch (ExecutionException e) {
            throw new AdminException("not published: " + Causes.describe(requireNonNullElse(e.getCause(), e)), e);
        }
    }

    private void parse(byte[] bytes, BatchWriter writer) throws LineException {
        LineParser parser = new LineParser();
        if (bytes.length > MAX_LINE_BYTES) {
            throw new LineException("the line is longer than the limit of " + MAX_LINE_BYTES + " bytes");
        }
        if (!parser.start(bytes, 0, bytes.length) || !parser.isEvent()) {
            throw new LineException("only O and D lines can be published");
        }
        parser.readEvent(writer, login);
        parser.finish(writer);
    }
}
