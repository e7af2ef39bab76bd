package dev.relay.api.datasource;

import java.util.HashMap;
import java.util.Map;

/**
 * A registration, which the Center keeps and sends with each request.
 *
 * @param adapter the adapter's type
 * @param user empty for none, as is the password
 */
public record Datasource(
        String name, String adapter, String url, String user, String password, Map<String, String> options) {
    public Datasource {
        options = Map.copyOf(options);
    }

    public static Datasource of(String name, String adapter, String url) {
        return new Datasource(name, adapter, url, "", "", Map.of());
    }

    public Datasource withLogin(String newUser, String newPassword) {
        return new Datasource(name, adapter, url, newUser, newPassword, options);
    }

    public Datasource withOption(String option, String value) {
        Map<String, String> more = new HashMap<>(options);
        more.put(option, value);
        return new Datasource(name, adapter, url, user, password, more);
    }

    /** Returns the name alone, since the rest may hold secrets. */
    @Override
    public String toString() {
        return name;
    }
}
