package dev.relay.connector.fix;

import dev.relay.api.format.Format;
import dev.relay.api.plugin.Option;
import dev.relay.api.plugin.OptionException;
import dev.relay.api.plugin.OptionType;
import dev.relay.api.plugin.Options;
import dev.relay.api.plugin.Security;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import quickfix.SessionID;
import quickfix.SessionSettings;

/** The options of a FIX feed, as QuickFIX/J takes them. */
record FixSettings(boolean accepts, SessionID id, Map<String, String> values) {
    private static final String PASSED = "fix.";
    static final List<Option> OPTIONS = Stream.concat(
                    Stream.of(
                            Option.of("mode", OptionType.TEXT, "initiator", "initiator or acceptor"),
                            Option.of(
                                    "host",
                                    OptionType.TEXT,
                                    "127.0.0.1",
                                    "The host to connect to, or the address to listen on"),
                            Option.of("port", OptionType.NUMBER, null, "The port, likewise"),
                            Option.of("sender", OptionType.TEXT, null, "The relay's own CompID"),
                            Option.of("target", OptionType.TEXT, null, "The other side's CompID"),
                            Option.of(
                                    "heartbeat",
                                    OptionType.NUMBER,
                                    "30",
                                    "Seconds between heartbeats, for an initiator"),
                            Option.secret(PASSED + "*", "A session setting of QuickFIX/J"),
                            Format.option("fix")),
                    Security.OPTIONS.stream())
            .toList();

    /** Throws {@link OptionException} for what cannot be used. */
    static FixSettings of(Options options) {
        if (!options.text("format").equals("fix")) {
            throw new OptionException("format", "a FIX session has only the format fix");
        }
        if (!options.text("mode").matches("initiator|acceptor")) {
            throw new OptionException("mode", "it must be initiator or acceptor");
        }
        boolean accepts = options.text("mode").equals("acceptor");
        Dictionary dictionary = Dictionary.of(options);
        String port = Long.toString(options.number("port", 1, 65_535));
        Map<String, String> values = new HashMap<>(Map.of(
                "ConnectionType",
                options.text("mode"),
                "NonStopSession",
                options.isSet(PASSED + "StartTime") ? "N" : "Y",
                "HeartBtInt",
                Long.toString(options.number("heartbeat", 1, 3600)),
                "ReconnectInterval",
                "3600",
                "SocketReuseAddress",
                "Y",
                // What the dictionary does not allow becomes a dead letter, and not a reject that nobody here sees.
                "ValidateIncomingMessage",
                "N",
                // A backlog is late by nature.
                "CheckLatency",
                "N",
                accepts ? "SocketAcceptAddress" : "SocketConnectHost",
                options.text("host"),
                accepts ? "SocketAcceptPort" : "SocketConnectPort",
                port));
        values.putAll(
                dictionary.beginString().startsWith("FIXT")
                        ? Map.of(
                                "TransportDataDictionary",
                                Dictionary.TRANSPORT,
                                "AppDataDictionary",
                                dictionary.location(),
                                "DefaultApplVerID",
                                dictionary.application().getFullVersion().replaceFirst("_EP.*", ""))
                        : Map.of("DataDictionary", dictionary.location()));
        values.putAll(tls(options, accepts));
        values.putAll(options.under(PASSED));
        return new FixSettings(
                accepts,
                new SessionID(dictionary.beginString(), options.text("sender"), options.text("target")),
                values);
    }

    SessionSettings toQuickFix() {
        SessionSettings settings = new SessionSettings();
        values.forEach((name, value) -> settings.setString(id, name, value));
        return settings;
    }

    @Override
    public String toString() {
        return id.toString();
    }

    /** Without a store QuickFIX/J would trust any certificate, so it is given Java's own. */
    private static Map<String, String> tls(Options options, boolean accepts) {
        if (Security.of(options).tls() == null) {
            return Map.of();
        }
        boolean own = accepts || options.isSet("keystore.file");
        String store = (own
                        ? options.path("keystore.file")
                        : Path.of(System.getProperty("java.home"), "lib", "security", "cacerts"))
                .toString();
        String password = options.isSet("keystore.password") ? options.text("keystore.password") : "changeit";
        return Map.of(
                "SocketUseSSL",
                "Y",
                "SocketKeyStore",
                store,
                "SocketKeyStorePassword",
                password,
                "SocketTrustStore",
                store,
                "SocketTrustStorePassword",
                password,
                "EndpointIdentificationAlgorithm",
                accepts ? "" : "HTTPS");
    }
}
