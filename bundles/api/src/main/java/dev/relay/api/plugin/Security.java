package dev.relay.api.plugin;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.List;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/**
 * How a connector reaches a server, as the options that every connector has for it say.
 *
 * @param tls null for plain TCP
 * @param user null to give no login
 */
public record Security(@Nullable SSLContext tls, @Nullable String user, String password) {
    public static final List<Option> OPTIONS = List.of(
            Option.of("tls", OptionType.BOOLEAN, "false", "Use TLS, and trust the authorities that Java trusts"),
            Option.of("keystore.file", OptionType.PATH, null, "Use TLS, and trust the certificates in this store"),
            Option.secret("keystore.password", "Password of the keystore"),
            Option.of("user", OptionType.TEXT, null, "Whom to log in as"),
            Option.secret("password", "That user's password"));

    /** Reads {@link #OPTIONS}, or throws {@link OptionException}. */
    public static Security of(Options options) {
        return new Security(
                tlsOf(options),
                options.isSet("user") ? options.text("user") : null,
                options.isSet("password") ? options.text("password") : "");
    }

    /** Leaves the password out. */
    @Override
    public String toString() {
        return (tls == null ? "plain" : "TLS") + (user == null ? "" : " as " + user);
    }

    private static @Nullable SSLContext tlsOf(Options options) {
        try {
            if (!options.isSet("keystore.file")) {
                return options.flag("tls") ? SSLContext.getDefault() : null;
            }
            TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trust.init(KeyStore.getInstance(
                    options.path("keystore.file").toFile(),
                    (options.isSet("keystore.password") ? options.text("keystore.password") : "").toCharArray()));
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(null, trust.getTrustManagers(), null);
            return context;
        } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
            throw new OptionException("keystore.file", "it cannot be used: " + e.getMessage());
        }
    }
}
