package dev.relay.itests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.relay.api.event.Event;
import org.junit.jupiter.api.Test;

class RabbitTest extends WiredTest {
    /** One test, since the broker takes long to start. */
    @Test
    void aQueueKeepsKeysAndDeletesAndWhatGoesWrongIsNamed() throws Exception {
        RabbitServer broker = closeLater(new RabbitServer(root.resolve("rabbit")));
        AskingCenter center = askingCenter();
        WiredRelay reader = relay("reader")
                .write("relay.feedhandlers", broker.feed("r", "queue = q", "topics = px.*"))
                .configure(GUARANTEED, "ami.centers=c=" + center.address())
                .start();
        reader.awaitFeeds();
        reader.close();
        WiredRelay writer = startRelay("ami.centers=r", broker.center("r", "topic=px.{type}"));
        logIn(writer).send("O|T=\"A\"|I=\"é\"|px=1.5D\nO|T=\"un.bound\"\nD|T=\"A\"|I=\"é\"\n");
        writer.awaitDeadLetter("no queue is bound to amq.topic for the key px.un.bound");
        reader.start();
        assertThat(center.awaitEvents(2))
                .containsExactly(Event.upsert("px.A", "é").with("px", 1.5), Event.delete("px.A", "é"));

        reader.write("relay.feedhandlers", broker.feed("r", "queue = absent")).awaitProblem("no queue 'absent'");
        writer.configure("ami.centers=r", broker.center("r", "password=guess123"))
                .awaitProblem("ACCESS_REFUSED");

        writer.configure()
                .write(
                        "relay.bridges.csv",
                        BridgeTest.HEADER,
                        "copy," + broker.address + ",^in\\.(.*),/n > 1," + broker.address + ",px.$1,true,,"
                                + Logins.end("source", broker.login()) + Logins.end("destination", broker.login()));
        BridgeTest.awaitRunning(writer.bridges());
        reader.write("relay.feedhandlers", broker.feed("r", "queue = q"));
        logIn(relay("third").configure("ami.centers=r", broker.center("r")).start())
                .send("O|T=\"in.B\"|n=1\nO|T=\"in.B\"|I=\"k\"|n=2\n");
        assertThat(center.awaitEvents(3))
                .endsWith(Event.upsert("px.B", "k").with("n", 2L))
                .hasSize(3);
    }
}
