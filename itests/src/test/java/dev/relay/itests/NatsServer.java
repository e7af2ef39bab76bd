package dev.relay.itests;

import static org.awaitility.Awaitility.await;

import dev.relay.api.plugin.Options;
import dev.relay.api.plugin.Security;
import dev.relay.harness.Ports;
import io.nats.client.Connection;
import io.nats.client.Nats;
import io.nats.client.api.StreamConfiguration;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** A real NATS server on loopback, with JetStream, that wants TLS and a login. */
final class NatsServer implements AutoCloseable {
    final String address = "nats://localhost:" + Ports.free();
    private final Path program = Programs.require("nats-server", "/usr/sbin");
    private final Path home;
    private final Path keystore;
    private Process process;

    /** Skips the test if the server is not installed. */
    NatsServer(Path home) throws Exception {
        this.home = Files.createDirectories(home);
        keystore = Programs.keystoreIn(home);
        start();
    }

    void start() throws IOException {
        int port = URI.create(address).getPort();
        process = Programs.start(
                home,
                Map.of(),
                program.toString(),
                "-a",
                "127.0.0.1",
                "-p",
                "" + port,
                "-js",
                "-sd",
                "data",
                "--user",
                "ann",
                "--pass",
                "hunter22",
                "--tlscert",
                "keys.pem",
                "--tlskey",
                "keys.pem");
        await().until(() -> Ports.isOpen(port));
    }

    Connection connect() throws Exception {
        Security security = Security.of(Options.of(Security.OPTIONS, login(), home));
        return Nats.connect(io.nats.client.Options.builder()
                .server(address)
                .sslContext(security.tls())
                .userInfo("ann", "hunter22")
                .build());
    }

    void createStream(String name, String... subjects) throws Exception {
        try (Connection connection = connect()) {
            connection
                    .jetStreamManagement()
                    .addStream(StreamConfiguration.builder()
                            .name(name)
                            .subjects(subjects)
                            .maximumMessageSize(10_000)
                            .build());
        }
    }

    Map<String, String> login() {
        return Logins.withTls(keystore);
    }

    String feed(String id, String... options) {
        return Logins.feed(id, login(), "plugin = nats\nserver = " + address, options);
    }

    String center(String name, String... options) {
        return Logins.center(name, login(), address, options);
    }

    @Override
    public void close() {
        process.destroy();
        process.onExit().join();
    }
}
