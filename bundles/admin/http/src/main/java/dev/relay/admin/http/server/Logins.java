package dev.relay.admin.http.server;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The console's logins. Each stands for the token that it was made with, so it ends when that is replaced. Thread-safe. */
final class Logins {
    static final Duration LIFETIME = Duration.ofHours(12);
    private static final int MAX_PER_TOKEN = 100;

    private record Login(String token, long startNs) {}

    private final Map<String, Login> byId = new LinkedHashMap<>();

    synchronized String open(String token) {
        byId.keySet().removeIf(id -> tokenOf(id).isEmpty());
        List<String> same =
                byId.keySet().stream().filter(id -> tokenOf(id).equals(token)).toList();
        if (same.size() >= MAX_PER_TOKEN) {
            byId.remove(same.get(0));
        }
        String id = Tokens.random();
        byId.put(id, new Login(token, System.nanoTime()));
        return id;
    }

    /** Returns an empty string if there is no such login. */
    synchronized String tokenOf(String id) {
        Login login = byId.get(id);
        return login != null && System.nanoTime() - login.startNs() < LIFETIME.toNanos() ? login.token() : "";
    }

    synchronized void close(String id) {
        byId.remove(id);
    }
}
