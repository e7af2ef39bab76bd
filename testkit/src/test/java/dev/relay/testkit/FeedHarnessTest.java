package dev.relay.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.relay.api.event.Event;
import dev.relay.api.feed.AmiRelayIn;
import dev.relay.api.feed.FeedHandler;
import dev.relay.api.feed.FeedHandlerFactory;
import dev.relay.api.feed.Session;
import dev.relay.api.plugin.Options;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FeedHarnessTest {
    private final CountDownLatch release = new CountDownLatch(1);

    @AfterEach
    void letThreadsGo() {
        release.countDown();
    }

    @Test
    void passesAHandlerThatKeepsTheContract() {
        FeedHarness harness = harness("none");
        harness.checkContract(10);
        assertThat(harness.events()).hasSize(10);
    }

    @ParameterizedTest
    @CsvSource({
        "forgets, event 6 is UPSERT Row 1 and not UPSERT Row 6",
        "leaks, left the threads [leaked]",
        "lingers, did not stop within 5 s",
        "throws, the handler failed"
    })
    void namesWhatAHandlerDoesWrong(String fault, String message) {
        assertThatThrownBy(() -> harness(fault).checkContract(10))
                .isInstanceOf(AssertionError.class)
                .hasMessageContaining(message);
    }

    private FeedHarness harness(String fault) {
        return new FeedHarness(
                new FeedHandlerFactory() {
                    @Override
                    public String type() {
                        return "test";
                    }

                    @Override
                    public FeedHandler create(Options options) {
                        return new Counting(fault);
                    }
                },
                Map.of());
    }

    private final class Counting implements FeedHandler {
        private final String fault;
        private Session session;
        private byte last;

        Counting(String fault) {
            this.fault = fault;
        }

        @Override
        public void start(AmiRelayIn in) throws Exception {
            session = in.resume("me", "", "count", null).get();
            last = session.position() == null || fault.equals("forgets") ? 0 : session.position()[0];
            if (fault.equals("leaks")) {
                new Thread(new FutureTask<>(() -> release.await(1, TimeUnit.MINUTES)), "leaked").start();
            } else if (fault.equals("throws")) {
                throw new IOException("no source");
            }
        }

        @Override
        public Duration poll() {
            if (last == 10) {
                return null;
            }
            session.publish(Event.upsert("Row", Integer.toString(++last)));
            session.commit(new byte[] {last});
            return Duration.ZERO;
        }

        @Override
        public void stop() throws InterruptedException {
            if (fault.equals("lingers")) {
                release.await();
            }
        }
    }
}
