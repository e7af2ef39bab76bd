package dev.relay.api.plugin;

import org.jspecify.annotations.Nullable;

/**
 * The declaration of one option.
 *
 * @param name one that ends in {@code *} declares every option that starts so
 * @param defaultValue as a user would write it; null if the option may stay unset
 * @param secret whether the value must never be shown
 * @param help one line
 */
public record Option(String name, OptionType type, @Nullable String defaultValue, boolean secret, String help) {
    public static Option of(String name, OptionType type, @Nullable String defaultValue, String help) {
        return new Option(name, type, defaultValue, false, help);
    }

    public static Option secret(String name, String help) {
        return new Option(name, OptionType.TEXT, null, true, help);
    }

    /** Tells whether this declares the option with that name. */
    public boolean covers(String key) {
        return name.endsWith("*") ? key.startsWith(name.substring(0, name.length() - 1)) : key.equals(name);
    }
}
