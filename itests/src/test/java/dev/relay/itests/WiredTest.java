package dev.relay.itests;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;

/** For tests that wire the real bundles' classes together in one JVM, over real sockets and files. */
abstract class WiredTest {
    static final String GUARANTEED = "ami.relay.guaranteed.messaging.enabled=true";

    @TempDir
    Path root;

    private final Deque<AutoCloseable> opened = new ArrayDeque<>();

    @BeforeAll
    static void waitPatientlyAndLookOften() {
        Awaitility.setDefaultTimeout(Duration.ofSeconds(Long.getLong("relay.patience", 60)));
        Awaitility.setDefaultPollInterval(Duration.ofMillis(10));
    }

    @AfterEach
    void closeAll() throws Exception {
        while (!opened.isEmpty()) {
            opened.pop().close();
        }
    }

    <T extends AutoCloseable> T closeLater(T resource) {
        opened.push(resource);
        return resource;
    }

    /** Makes a relay that is not started yet. */
    WiredRelay relay(String name) {
        return closeLater(new WiredRelay(root.resolve(name)));
    }

    WiredRelay startRelay(String... config) throws IOException {
        return relay("relay").configure(config).start();
    }

    RecordingCenter startCenter() throws IOException {
        return closeLater(new RecordingCenter()).start();
    }

    AskingCenter askingCenter() throws IOException {
        return closeLater(new AskingCenter());
    }

    Publisher connect(WiredRelay relay) throws IOException {
        return closeLater(new Publisher(relay.port));
    }

    Publisher logIn(WiredRelay relay) throws IOException {
        Publisher publisher = connect(relay);
        assertThat(publisher.ask("L|I=\"test\"")).contains("Welcome");
        return publisher;
    }
}
