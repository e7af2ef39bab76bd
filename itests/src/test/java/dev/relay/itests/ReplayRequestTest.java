package dev.relay.itests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.relay.api.event.Event;
import dev.relay.api.link.Answer;
import dev.relay.api.link.Request;
import java.io.IOException;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class ReplayRequestTest extends WiredTest {
    private AskingCenter center;
    private Publisher publisher;

    @Test
    void startsInTheMiddleOfABatchAndNewEventsWaitBehindIt() throws Exception {
        start();
        publisher.publish(1, 100);
        center.awaitEvents(100);
        center.stream.clear();

        CompletableFuture<Answer.Replayed> replay =
                center.relay().replay(Request.Replay.from(61).atRate(40));
        center.awaitEvents(1);
        publisher.publish(101, 110);

        assertThat(replay.get()).isEqualTo(new Answer.Replayed(61, 100, 40));
        assertThat(center.awaitEvents(50)).extracting(Event::id).isEqualTo(RecordingCenter.ids(61, 110));
        assertThat(center.replayedFrom).startsWith(61L, 63L).hasSize(20);
    }

    @Test
    void startsAtATime() throws Exception {
        start("ami.relay.journal.segment.size=4KiB");
        publisher.publish(1, 3000);
        Instant time = Instant.now().plusMillis(2);
        await().until(() -> Instant.now().isAfter(time));
        publisher.publish(3001, 6000);
        center.awaitEvents(6000);

        assertThat(center.relay().replay(Request.Replay.since(time)).get())
                .isEqualTo(new Answer.Replayed(3001, 6000, 3000));
        assertThat(center.relay()
                        .replay(Request.Replay.since(Instant.EPOCH))
                        .get()
                        .events())
                .isEqualTo(6000);
    }

    @Test
    void aRangeThatIsGoneIsReportedAndNotSkipped() throws Exception {
        start("ami.relay.journal.max.size=256KiB");
        publisher.publish(1, 5000, 100);
        center.awaitEvents(5000);

        assertThatThrownBy(center.relay().replay(Request.Replay.from(2))::get)
                .hasMessageMatching(".*numbers 2 to \\d+ are gone; the oldest that is kept is \\d+");
        assertThatThrownBy(center.relay().replay(Request.Replay.since(Instant.EPOCH))::get)
                .hasMessageContaining("is gone");
        assertThatThrownBy(center.relay().replay(Request.Replay.from(9999))::get)
                .hasMessageContaining("ends at sequence number 5000");
        assertThat(center.replayedFrom).isEmpty();
    }

    @Test
    void aCancelLetsTheStreamGoOn() throws Exception {
        start();
        publisher.publish(1, 1000);
        center.awaitEvents(1000);
        CompletableFuture<Answer.Replayed> replay =
                center.relay().replay(Request.Replay.from(0).atRate(1));
        center.awaitEvents(1001);
        publisher.publish(1001, 1001);

        replay.cancel(false);

        await().untilAsserted(
                        () -> assertThat(center.events()).extracting(Event::id).endsWith("1001"));
    }

    private void start(String... more) throws IOException {
        center = askingCenter();
        publisher = logIn(startRelay(GUARANTEED, "ami.centers=c=" + center.address(), String.join("\n", more)));
    }
}
