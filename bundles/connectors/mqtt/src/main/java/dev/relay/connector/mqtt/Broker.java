package dev.relay.connector.mqtt;

import static java.util.Objects.requireNonNullElse;

import dev.relay.api.format.Format;
import dev.relay.api.plugin.Option;
import dev.relay.api.plugin.OptionException;
import dev.relay.api.plugin.OptionType;
import dev.relay.api.plugin.Options;
import java.io.EOFException;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/**
 * A broker, and how to talk to it.
 *
 * @param uri as Paho takes it
 * @param tls null for plain TCP
 */
record Broker(
        String uri,
        boolean version5,
        @Nullable SSLSocketFactory tls,
        @Nullable String user,
        @Nullable String password) {
    static final int PATIENCE_SECONDS = 10;
    static final int KEEP_ALIVE_SECONDS = 15;

    static final List<Option> OPTIONS = List.of(
            Format.option("json"),
            Option.of("version", OptionType.TEXT, "5", "The protocol: 5 or 3.1.1"),
            Option.of("tls", OptionType.BOOLEAN, "false", "Use TLS, and trust the authorities that Java trusts"),
            Option.of("keystore.file", OptionType.PATH, null, "Use TLS, and trust the certificates in this store"),
            Option.secret("keystore.password", "Password of the keystore"),
            Option.of("user", OptionType.TEXT, null, "Whom to log in as"),
            Option.secret("password", "That user's password"));

    private static final Pattern ADDRESS =
            Pattern.compile("(?i)(?:mqtt://)?([\\w.-]+|\\[[\\p{XDigit}:.]+])(:\\d{1,5})?/?");

    /** Reads an address and {@link #OPTIONS}, or throws {@link IllegalArgumentException}. */
    static Broker of(String address, Options options) {
        Matcher parts = parse(address);
        if (!options.text("version").matches("5|3\\.1\\.1")) {
            throw new OptionException("version", "it must be 5 or 3.1.1");
        }
        SSLSocketFactory tls = tlsOf(options);
        return new Broker(
                (tls == null ? "tcp://" : "ssl://")
                        + parts.group(1)
                        + requireNonNullElse(parts.group(2), tls == null ? ":1883" : ":8883"),
                options.text("version").equals("5"),
                tls,
                options.isSet("user") ? options.text("user") : null,
                options.isSet("password") ? options.text("password") : null);
    }

    static Matcher parse(String address) {
        Matcher parts = ADDRESS.matcher(address);
        if (!parts.matches()) {
            throw new IllegalArgumentException("write the broker as mqtt://host:port");
        }
        return parts;
    }

    Client client(String id, Client.Listener listener) throws IOException {
        return version5 ? new Client5(this, id, listener) : new Client3(this, id, listener);
    }

    /** Paho's own message says little without its cause. */
    IOException failure(Throwable cause) {
        Throwable root = cause.getCause();
        return new IOException(
                uri + ": "
                        + (root == null
                                ? cause.getMessage()
                                : root instanceof EOFException
                                        ? "the broker closed the connection"
                                        : root.getMessage()),
                cause);
    }

    @Override
    public String toString() {
        return uri;
    }

    private static @Nullable SSLSocketFactory tlsOf(Options options) {
        try {
            if (!options.isSet("keystore.file")) {
                return options.flag("tls") ? SSLContext.getDefault().getSocketFactory() : null;
            }
            TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trust.init(KeyStore.getInstance(
                    options.path("keystore.file").toFile(),
                    (options.isSet("keystore.password") ? options.text("keystore.password") : "").toCharArray()));
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(null, trust.getTrustManagers(), null);
            return context.getSocketFactory();
        } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
            throw new OptionException("keystore.file", "it cannot be used: " + e.getMessage());
        }
    }
}
