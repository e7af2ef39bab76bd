package dev.relay.protocol.net;

import dev.relay.api.plugin.Option;
import dev.relay.api.plugin.OptionException;
import dev.relay.api.plugin.OptionType;
import dev.relay.api.plugin.Options;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509ExtendedTrustManager;
import org.jspecify.annotations.Nullable;

/** Makes TLS contexts from options. A store that cannot be used is an {@link OptionException}. */
public final class Tls {
    public static final List<Option> SERVER_OPTIONS = List.of(
            Option.of("keystore.file", OptionType.PATH, null, "PKCS12 or JKS store with the key; turns TLS on"),
            Option.secret("keystore.password", "Password of the keystore and its key"));

    public static final List<Option> CLIENT_OPTIONS = List.of(
            Option.of("tls", OptionType.BOOLEAN, "false", "Use TLS, and trust the authorities that Java trusts"),
            Option.of("keystore.file", OptionType.PATH, null, "Use TLS, and trust the certificates in this store"),
            Option.secret("keystore.password", "Password of the keystore"));

    private Tls() {}

    /** Returns the context for {@link #SERVER_OPTIONS}; null for plain TCP. */
    public static @Nullable SSLContext server(Options options) {
        KeyStore store = load(options);
        if (store == null) {
            return null;
        }
        try {
            boolean hasKey = false;
            for (String alias : Collections.list(store.aliases())) {
                hasKey |= store.isKeyEntry(alias);
            }
            if (!hasKey) {
                throw new OptionException("keystore.file", "the keystore holds no private key");
            }
            KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
            keys.init(store, password(options));
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(keys.getKeyManagers(), null, null);
            return context;
        } catch (GeneralSecurityException e) {
            throw unusable(options, e);
        }
    }

    /** Returns the context for {@link #CLIENT_OPTIONS}; null for plain TCP. */
    public static @Nullable SSLContext client(Options options) {
        KeyStore store = load(options);
        try {
            if (store == null) {
                return options.flag("tls") ? SSLContext.getDefault() : null;
            }
            Set<Certificate> pinned = new HashSet<>();
            for (String alias : Collections.list(store.aliases())) {
                pinned.add(store.getCertificate(alias));
            }
            TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trust.init(store);
            TrustManager pinning = new PinningTrust(pinned, (X509ExtendedTrustManager) trust.getTrustManagers()[0]);
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(null, new TrustManager[] {pinning}, null);
            return context;
        } catch (GeneralSecurityException e) {
            throw unusable(options, e);
        }
    }

    private static @Nullable KeyStore load(Options options) {
        if (!options.isSet("keystore.file")) {
            if (options.isSet("keystore.password")) {
                throw new OptionException("keystore.password", "keystore.file is not set, so there would be no TLS");
            }
            return null;
        }
        try {
            return KeyStore.getInstance(options.path("keystore.file").toFile(), password(options));
        } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
            throw unusable(options, e);
        }
    }

    private static char[] password(Options options) {
        return options.isSet("keystore.password")
                ? options.text("keystore.password").toCharArray()
                : new char[0];
    }

    private static OptionException unusable(Options options, Exception cause) {
        String what =
                options.isSet("keystore.file") ? options.path("keystore.file").toString() : "TLS";
        return new OptionException("keystore.file", "cannot use " + what + ": " + cause.getMessage());
    }
}
