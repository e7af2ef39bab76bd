package dev.relay.itests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.relay.harness.Distribution;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;

/** For tests that run the packaged archive, unpacked outside the checkout, in a path with a space. */
abstract class PackagedTest extends WiredTest {
    Distribution unpack(String name) throws IOException, InterruptedException {
        return closeLater(
                Distribution.unpack(Path.of(System.getProperty("relay.archive")), root.resolve("the " + name)));
    }

    static void awaitShell(Distribution relay, String command, String words) {
        await().pollInterval(Duration.ofMillis(200))
                .untilAsserted(() -> assertThat(relay.shell(command)).contains(words));
    }
}
