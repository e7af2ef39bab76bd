package dev.relay.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import dev.relay.api.event.Batch;
import dev.relay.api.event.BatchWriter;
import dev.relay.api.event.Event;
import dev.relay.api.event.EventReader;
import dev.relay.api.event.MalformedBatchException;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class BatchPropertyTest {
    @Test
    void eventsComeBackAsTheyWereWrittenAndCanBeCopiedUndecoded() {
        Random random = new Random(1);
        EventReader reader = new EventReader();
        for (int i = 0; i < 3000; i++) {
            List<Event> events = RandomEvents.events(random);
            BatchWriter copy = new BatchWriter();
            for (reader.reset(Batch.of("me", events)); reader.next(); ) {
                copy.write(reader);
            }
            assertThat(copy.batch().events()).isEqualTo(events);
        }
    }

    @Test
    void mangledBytesAreReadOrCalledMalformed() {
        Random random = new Random(2);
        int malformed = 0;
        for (int i = 0; i < 20_000; i++) {
            byte[] bytes = RandomEvents.mangle(
                    Batch.of("me", RandomEvents.events(random)).copy().array(), random);
            try {
                assertThat(Batch.wrap(bytes, 0, bytes.length).events()).hasSizeLessThan(bytes.length);
            } catch (MalformedBatchException e) {
                malformed++;
            }
        }
        assertThat(malformed).isGreaterThan(5000);
    }
}
