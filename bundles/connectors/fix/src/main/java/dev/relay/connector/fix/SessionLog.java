package dev.relay.connector.fix;

import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import quickfix.Log;
import quickfix.SessionID;

/** Logs a session's events, but no message, since a logon holds a password. Thread-safe. */
final class SessionLog implements Log {
    private static final Logger LOG = LoggerFactory.getLogger(SessionLog.class);

    private final SessionID id;
    private final Consumer<String> onError;
    private volatile String lastWords = "the connection was lost";

    SessionLog(SessionID id, Consumer<String> onError) {
        this.id = id;
        this.onError = onError;
    }

    String lastWords() {
        return lastWords;
    }

    void note(String words) {
        lastWords = safe(words);
    }

    @Override
    public void onEvent(String text) {
        LOG.debug("{}: {}", id, safe(text));
    }

    @Override
    public void onErrorEvent(String text) {
        note(text);
        LOG.warn("{}: {}", id, lastWords);
        onError.accept(lastWords);
    }

    @Override
    public void onIncoming(String message) {}

    @Override
    public void onOutgoing(String message) {}

    @Override
    public void clear() {}

    private static String safe(String text) {
        return text.replaceAll("(?s)8=FIX.*", "(a message)").replaceAll("(?s)\\p{Cntrl}.*", "");
    }
}
