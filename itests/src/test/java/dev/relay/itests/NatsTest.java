package dev.relay.itests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.relay.api.event.Event;
import java.io.IOException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class NatsTest extends WiredTest {
    private NatsServer server;
    private AskingCenter center;

    @BeforeEach
    void start() throws Exception {
        server = closeLater(new NatsServer(root.resolve("nats")));
        center = askingCenter();
    }

    @Test
    void keysAndDeletesComeOnceFromTheStoredPosition() throws Exception {
        server.createStream("PX", "px.>");
        WiredRelay writer = startRelay("ami.centers=n", server.center("n", "topic=px.{type}"));
        Publisher publisher = logIn(writer);
        publisher.send("O|T=\"A\"|I=\"é +%\"|px=1.5D\nO|T=\"*\"\nO|T=\"A\"|big=\"" + "x".repeat(20_000)
                + "\"\nO|T=\"other.one\"\nD|T=\"A\"|I=\"é +%\"\n");
        WiredRelay reader = reader("subjects = px.A, px.Row");
        assertThat(center.awaitEvents(2))
                .containsExactly(Event.upsert("px.A", "é +%").with("px", 1.5), Event.delete("px.A", "é +%"));
        writer.awaitDeadLetter("cannot be a NATS subject");
        writer.awaitDeadLetter("exceeds maximum");

        reader.close();
        publisher.publish(1, 3000);
        reader.start();
        assertThat(center.awaitEvents(3002).subList(2, 3002))
                .extracting(Event::id)
                .isEqualTo(RecordingCenter.ids(1, 3000));
    }

    @Test
    void withoutAStreamItSaysSoUnlessJetStreamIsOff() throws Exception {
        WiredRelay writer = startRelay(
                "ami.centers=n,live",
                server.center("n"),
                server.center("live", "jetstream=false", "topic=live.{type}"));
        WiredRelay reader = reader("subjects = live.*", "jetstream = false");
        reader.awaitFeeds();
        logIn(writer).send("O|T=\"A\"|n=1\n");
        assertThat(center.awaitEvents(1))
                .containsExactly(Event.upsert("live.A", null).with("n", 1L));
        writer.awaitProblem("no stream takes the subject A");
        reader.write("relay.feedhandlers", server.feed("n", "subjects = A"))
                .awaitProblem("no stream has any of the subjects [A]");
        writer.configure("ami.centers=n", server.center("n", "password=guess123"))
                .awaitProblem("Authorization Violation");
    }

    private WiredRelay reader(String... options) throws IOException {
        return relay("reader")
                .write("relay.feedhandlers", server.feed("n", options))
                .configure(GUARANTEED, "ami.centers=c=" + center.address())
                .start();
    }
}
