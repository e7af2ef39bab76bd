package dev.relay.itests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.relay.harness.Distribution;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Runs a program on each client, installed from the archive, over TLS. Each publishes until its command is called. */
@Timeout(300)
class ClientsIT extends PackagedTest {
    private static final Path PROGRAMS = Path.of("src/test/clients").toAbsolutePath();

    private CountingCenter center;
    private Distribution relay;

    @BeforeEach
    void start() throws Exception {
        Programs.keystoreIn(root);
        Programs.run(
                root,
                Programs.ofTheJdk("keytool"),
                "-exportcert",
                "-rfc",
                "-file",
                "relay.pem",
                "-alias",
                "relay",
                "-keystore",
                "keys.p12",
                "-storepass",
                "hunter22");
        center = closeLater(new CountingCenter());
        relay = unpack("relay");
        relay.configure(
                GUARANTEED,
                "ami.port.keystore.file=../keys.p12",
                "ami.port.keystore.password=hunter22",
                "ami.centers=c=" + center.address() + ",center=127.0.0.1:" + relay.centerPort());
        Files.writeString(
                relay.home().resolve("etc/relay.routes"), "rows;1;O;Row;;true;c;BREAK;\nrest;2;*;*;;true;center;;");
    }

    @Test
    void theJavaClientPublishesThroughCrashes() throws Exception {
        publishThroughCrashes(
                Programs.ofTheJdk("java"),
                "-Djavax.net.ssl.trustStore=keys.p12",
                "-Djavax.net.ssl.trustStorePassword=hunter22",
                "-cp",
                relay.home().resolve("clients/relay-client.jar").toString(),
                PROGRAMS.resolve("Count.java").toString());
    }

    @Test
    void thePythonClientPublishesThroughCrashes() throws Exception {
        String system = Programs.require("python3").toString();
        Assumptions.assumeTrue(
                new ProcessBuilder(system, "-c", "import ensurepip, tomllib")
                                .start()
                                .waitFor()
                        == 0,
                "Python 3.11 with venv is not installed");
        Programs.run(root, system, "-m", "venv", "venv");
        String python = root.resolve("venv/bin/python").toString();
        Programs.run(
                root,
                python,
                "-m",
                "pip",
                "install",
                "--no-index",
                "--disable-pip-version-check",
                relay.home().resolve("clients/python").toString());
        relay.start();

        Programs.run(root, python, "-B", PROGRAMS.resolve("contract.py").toString(), Integer.toString(relay.port()));
        awaitShell(relay, "center:select --json Values", """
                [{"I":"a\\n|\\"","E":9000000000000,"int":1,"long":4294967296,"huge":18446744073709551616,"double":0.1,"nan":"NaN","exact":1.50,\
                "T":"\\u00E9'`\\\\","a b":null,"flag":true,"bytes":"AP8=","time":"2024-03-09T09:00:00.000001Z","json":{"a":[1]},"enum":"BUY"}]""");
        relay.kill();
        publishThroughCrashes(python, "-B", PROGRAMS.resolve("count.py").toString());
    }

    private void publishThroughCrashes(String... program) throws Exception {
        Path output = root.resolve("program.out");
        relay.start();
        Process process = new ProcessBuilder(
                        Stream.concat(Stream.of(program), Stream.of(Integer.toString(relay.port())))
                                .toList())
                .directory(root.toFile())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        closeLater(process::destroyForcibly);
        for (int crash = 0; crash < 3; crash++) {
            long before = center.count("Row");
            await().until(() -> center.count("Row") > before + 20_000 || !process.isAlive());
            relay.kill();
            relay.start();
        }

        awaitShell(relay, "center:commands", "Stop counting");
        assertThat(relay.shell("center:call stop why='007 and more' n=41")).contains("007 and more, 42");
        assertThat(process.waitFor()).as(Files.readString(output)).isZero();
        long published = Long.parseLong(Files.readString(output).strip());
        await().until(() -> center.count("Row") == published);
    }
}
