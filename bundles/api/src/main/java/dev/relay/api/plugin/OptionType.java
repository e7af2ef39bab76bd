package dev.relay.api.plugin;

/** How an option's text is read. */
public enum OptionType {
    TEXT,
    /** {@code true} or {@code false}, in any letter case. */
    BOOLEAN,
    /** A whole number. */
    NUMBER,
    /** Bytes, such as {@code 512}, {@code 64KiB} or {@code 10GB}. */
    SIZE,
    /** A time with its unit, such as {@code 250ms}, {@code 15s} or {@code 7d}. */
    DURATION,
    /** A file or folder; a relative one starts at the distribution's root. */
    PATH,
    /** The type of a format, whose own options then apply too. */
    FORMAT
}
