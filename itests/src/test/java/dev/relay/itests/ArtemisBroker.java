package dev.relay.itests;

import dev.relay.harness.Ports;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.activemq.artemis.core.config.impl.ConfigurationImpl;
import org.apache.activemq.artemis.core.server.JournalType;
import org.apache.activemq.artemis.core.server.embedded.EmbeddedActiveMQ;

/** A real JMS broker in this JVM, which keeps its messages on disk and wants TLS. */
final class ArtemisBroker implements AutoCloseable {
    final String url;

    /** The client's jars, as an admin would gather them. */
    final Path jars;

    private final String acceptor;
    private final Path home;
    private EmbeddedActiveMQ server;

    ArtemisBroker(Path home) throws Exception {
        this.home = Files.createDirectories(home);
        Path keystore = Programs.keystoreIn(home);
        String secure = "tcp://localhost:" + Ports.free() + "?sslEnabled=true&useEpoll=false";
        acceptor = secure + "&keyStorePath=" + keystore + "&keyStorePassword=hunter22";
        url = secure + "&trustStorePath=" + keystore + "&trustStorePassword=hunter22";
        jars = Files.createDirectory(home.resolve("jars"));
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
            Path link = jars.resolve(Path.of(entry).getFileName());
            if (link.getFileName()
                            .toString()
                            .matches("(artemis-|netty-|jgroups|commons-|jakarta\\.[jt]|jctools|slf4j-api).*")
                    && !Files.exists(link)) {
                Files.createSymbolicLink(link, Path.of(entry));
            }
        }
        start();
    }

    void start() throws Exception {
        ConfigurationImpl settings = new ConfigurationImpl();
        settings.setBrokerInstance(home.toFile());
        settings.setSecurityEnabled(false)
                .setJMXManagementEnabled(false)
                .setJournalType(JournalType.NIO)
                .setJournalFileSize(1 << 20)
                .setMaxDiskUsage(-1)
                .addAcceptorConfiguration("tls", acceptor);
        server = new EmbeddedActiveMQ().setConfiguration(settings).start();
    }

    String feed(String id, String... options) {
        return String.join(
                "\n", "[" + id + "]", "plugin = jms", "url = " + url, "jars = " + jars, String.join("\n", options), "");
    }

    String center(String name) {
        return "ami.center." + name + ".addresses=jms:" + url + "\nami.center." + name + ".jars=" + jars;
    }

    @Override
    public void close() throws Exception {
        server.stop();
    }
}
