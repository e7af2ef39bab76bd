package ${package};

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.relay.testkit.FeedHarness;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TickerFeedTest {
    private final FeedHarness harness =
            new FeedHarness(new TickerFeedFactory(), Map.of("symbol", "IBM", "interval", "1ms"));

    @Test
    void publishesTicks() {
        try (harness) {
            assertEquals("IBM-2", harness.start().awaitEvents(2).get(1).id());
        }
    }

    @Test
    void stopsInTimeResumesAndLeaksNoThread() {
        harness.checkContract(20);
    }
}
