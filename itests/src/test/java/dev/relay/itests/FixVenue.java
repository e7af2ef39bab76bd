package dev.relay.itests;

import dev.relay.harness.Ports;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import quickfix.ApplicationAdapter;
import quickfix.ConfigError;
import quickfix.Connector;
import quickfix.DefaultMessageFactory;
import quickfix.FileStoreFactory;
import quickfix.Group;
import quickfix.Message;
import quickfix.SessionID;
import quickfix.SessionSettings;
import quickfix.SocketAcceptor;
import quickfix.SocketInitiator;

/** The other side of a FIX session, over TLS. It keeps what it has sent, and sends it again when asked. */
final class FixVenue extends ApplicationAdapter implements AutoCloseable {
    private final int port = Ports.free();
    private final SessionID id = new SessionID("FIX.4.4", "VENUE", "RELAY" + port);
    private final SessionSettings settings = new SessionSettings();
    private final boolean accepts;
    private final Path keystore;
    private Connector connector;
    private long sent;
    private volatile String lastLogout = "";

    FixVenue(Path home, boolean accepts) throws Exception {
        this.accepts = accepts;
        keystore = Programs.keystoreIn(Files.createDirectories(home));
        String values = """
                ConnectionType=%s NonStopSession=Y HeartBtInt=30 ReconnectInterval=1 FileStorePath=%s SocketReuseAddress=Y
                SocketAcceptAddress=127.0.0.1 SocketAcceptPort=%d SocketConnectHost=127.0.0.1 SocketConnectPort=%3$d
                SocketUseSSL=Y SocketKeyStore=%s SocketKeyStorePassword=hunter22 SocketTrustStore=%4$s SocketTrustStorePassword=hunter22
                """.formatted(accepts ? "acceptor" : "initiator", home, port, keystore);
        values.lines()
                .flatMap(line -> Stream.of(line.split(" ")))
                .forEach(pair -> settings.setString(id, pair.split("=")[0], pair.split("=")[1]));
        start();
    }

    synchronized void start() throws ConfigError {
        FileStoreFactory store = new FileStoreFactory(settings);
        connector = accepts
                ? new SocketAcceptor(this, store, settings, null, new DefaultMessageFactory())
                : new SocketInitiator(this, store, settings, null, new DefaultMessageFactory());
        connector.start();
    }

    /** Sends an execution report with the next id, or keeps it for the next logon, and returns that id. */
    synchronized long report(String price) {
        quickfix.Session session = quickfix.Session.lookupSession(id);
        if (session != null) {
            Message report = new Message();
            report.getHeader().setString(35, "8");
            Map.of(17, "" + ++sent, 55, "IBM", 31, price, 60, "20240309-10:00:00.250", 9001, "own")
                    .forEach(report::setString);
            for (String party : List.of("A", "B")) {
                Group group = new Group(453, 448, new int[] {448, 452});
                group.setString(448, party);
                group.setInt(452, 1);
                report.addGroup(group);
            }
            session.send(report);
        }
        return sent;
    }

    String feed(String name, String... options) {
        return Logins.feed(
                name,
                Logins.withTls(keystore),
                "plugin = fix\nhost = localhost\nport = " + port + "\nmode = " + (accepts ? "initiator" : "acceptor")
                        + "\nsender = RELAY" + port + "\ntarget = VENUE\nid.field = ExecID",
                options);
    }

    String lastLogout() {
        return lastLogout;
    }

    @Override
    public void fromAdmin(Message message, SessionID session) {
        message.getOptionalString(58).ifPresent(text -> lastLogout = text);
    }

    @Override
    public void toAdmin(Message message, SessionID session) {
        if (!accepts && message.getHeader().getOptionalString(35).orElseThrow().equals("A")) {
            Map.of(553, "ann", 554, "hunter22").forEach(message::setString);
        }
    }

    @Override
    public synchronized void close() {
        connector.stop(true);
    }
}
