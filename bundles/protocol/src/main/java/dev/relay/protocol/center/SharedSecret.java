package dev.relay.protocol.center;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.relay.api.event.BinaryValue;
import java.net.ProtocolException;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** Lets each side prove that it knows the secret, without sending it. With no secret, every proof is empty. */
public final class SharedSecret {
    private static final SecureRandom RANDOM = new SecureRandom();

    /** Who gives a proof. Each side's differs, so that neither can be played back as the other. */
    public enum Side {
        RELAY,
        CENTER
    }

    private final byte[] key;

    /** Takes the secret; empty for none. */
    public SharedSecret(String secret) {
        key = secret.getBytes(UTF_8);
    }

    public static BinaryValue nonce() {
        byte[] nonce = new byte[16];
        RANDOM.nextBytes(nonce);
        return new BinaryValue(nonce);
    }

    public BinaryValue prove(Side side, Message.Hello hello, Message.Challenge challenge) {
        if (key.length == 0) {
            return new BinaryValue(key);
        }
        try {
            Mac mac = Mac.getInstance("HmacSHA256");
            mac.init(new SecretKeySpec(key, "HmacSHA256"));
            mac.update(side.name().getBytes(US_ASCII));
            mac.update(hello.nonce().bytes());
            return new BinaryValue(mac.doFinal(challenge.nonce().bytes()));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("every Java platform has HmacSHA256", e);
        }
    }

    /** Throws unless the proof is what this side would give in the peer's place. */
    public void check(BinaryValue proof, Side peer, Message.Hello hello, Message.Challenge challenge)
            throws ProtocolException {
        if (!MessageDigest.isEqual(proof.bytes(), prove(peer, hello, challenge).bytes())) {
            throw new ProtocolException(
                    proof.length() == 0 || key.length == 0
                            ? "only one of relay and Center has a shared secret"
                            : "the shared secrets of relay and Center differ");
        }
    }
}
