package dev.relay.itests;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.relay.harness.Distribution;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Follows the page "Write a feed handler", outside the checkout. */
class VendorKitIT extends PackagedTest {
    @Test
    @Timeout(400)
    void aGeneratedProjectBuildsAndItsKarFeedsRows() throws Exception {
        Distribution relay = unpack("relay");
        assertThat(relay.home().resolve("kit/javadoc/dev/relay/api/feed/FeedHandler.html"))
                .exists();
        maven(relay.home(), "-f", "kit");
        maven(
                root,
                "org.apache.maven.plugins:maven-archetype-plugin:3.3.1:generate",
                "-DarchetypeCatalog=local",
                "-DarchetypeGroupId=dev.relay",
                "-DarchetypeArtifactId=relay-archetype",
                "-DarchetypeVersion=" + System.getProperty("relay.version"),
                "-DgroupId=com.example",
                "-DartifactId=ticker",
                "-Dversion=1.0.0");
        assertThat(maven(root.resolve("ticker"), "package")).contains("Tests run: 2, Failures: 0");

        relay.start();
        Files.copy(root.resolve("ticker/target/ticker-1.0.0.kar"), relay.home().resolve("plugins/ticker.kar"));
        relay.shell("relay:feed-add ticks ticker symbol=IBM interval=10ms");
        awaitShell(relay, "center:select Tick", "IBM-3");
    }

    private static String maven(Path folder, String... arguments) throws IOException, InterruptedException {
        List<String> words = new ArrayList<>(List.of(
                System.getProperty("maven.home") + "/bin/mvn",
                "-B",
                "-Dmaven.repo.local=" + System.getProperty("local.repository")));
        words.addAll(List.of(arguments));
        Process maven = new ProcessBuilder(words)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .start();
        String output = new String(maven.getInputStream().readAllBytes(), UTF_8);
        assertThat(maven.waitFor()).as(output).isZero();
        return output;
    }
}
