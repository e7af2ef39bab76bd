package dev.relay.host.admin;

/** Something that an operator should know. The relay is healthy while it has no {@code ERROR}. */
public record Problem(Severity severity, String message) {
    /** The worst comes first. */
    public enum Severity {
        ERROR,
        WARNING
    }

    public static Problem error(String message) {
        return new Problem(Severity.ERROR, message);
    }

    public static Problem warning(String message) {
        return new Problem(Severity.WARNING, message);
    }
}
