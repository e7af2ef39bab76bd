package dev.relay.itests;

import static org.awaitility.Awaitility.await;

import dev.relay.harness.Ports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.Base64;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A real MQTT broker on loopback, with a plain port and one that wants TLS. Ann may use any topic but {@code closed}. */
final class Mosquitto implements AutoCloseable {
    final int port = Ports.free();
    final int tlsPort = Ports.free();
    final Path keystore;
    private final Path program = Programs.require("mosquitto", "/usr/sbin");
    private final Path home;
    private Process process;

    /** Skips the test if Mosquitto is not installed. */
    Mosquitto(Path home) throws Exception {
        this.home = Files.createDirectories(home);
        keystore = Programs.keystoreIn(home);
        KeyStore keys = KeyStore.getInstance(keystore.toFile(), "hunter22".toCharArray());
        Files.writeString(
                home.resolve("keys.pem"),
                pem("CERTIFICATE", keys.getCertificate("relay").getEncoded())
                        + pem(
                                "PRIVATE KEY",
                                keys.getKey("relay", "hunter22".toCharArray()).getEncoded()));
        Programs.run(home, Programs.require("mosquitto_passwd").toString(), "-b", "-c", "users", "ann", "hunter22");
        Files.writeString(home.resolve("rights"), "user ann\ntopic deny closed\ntopic readwrite #\n");
        Files.writeString(
                home.resolve("mosquitto.conf"), """
                user %s
                persistence true
                max_queued_messages 1000000
                password_file users
                acl_file rights
                listener %d 127.0.0.1
                listener %d 127.0.0.1
                certfile keys.pem
                keyfile keys.pem
                """.formatted(System.getProperty("user.name"), port, tlsPort));
        start();
    }

    void start() throws IOException {
        process = new ProcessBuilder(program.toString(), "-c", "mosquitto.conf")
                .directory(home.toFile())
                .redirectErrorStream(true)
                .redirectOutput(home.resolve("log").toFile())
                .start();
        await().until(() -> Ports.isOpen(tlsPort));
    }

    void forget() throws IOException {
        Files.delete(home.resolve("mosquitto.db"));
    }

    /** Returns a feed's section, over TLS. */
    String feed(String id, String... options) {
        return String.join(
                "\n",
                "[" + id + "]",
                "plugin = mqtt",
                "server = mqtt://localhost:" + tlsPort,
                "keystore.file = " + keystore,
                "keystore.password = hunter22",
                "user = ann",
                "password = hunter22",
                String.join("\n", options),
                "");
    }

    /** Returns a Center's keys. */
    String center(String name, String... options) {
        return Stream.concat(
                        Stream.of("addresses=mqtt://127.0.0.1:" + port, "user=ann", "password=hunter22"),
                        Stream.of(options))
                .map(option -> "ami.center." + name + "." + option)
                .collect(Collectors.joining("\n"));
    }

    /** Stops it in order, so that it keeps its sessions. */
    @Override
    public void close() {
        process.destroy();
        process.onExit().join();
    }

    private static String pem(String kind, byte[] bytes) {
        return "-----BEGIN " + kind + "-----\n"
                + Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(bytes) + "\n-----END " + kind + "-----\n";
    }
}
