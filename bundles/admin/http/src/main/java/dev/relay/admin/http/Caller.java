package dev.relay.admin.http;

/** Who makes a request, as far as a token tells. */
public record Caller(Role role, String address) {
    /** What a token allows. */
    public enum Role {
        NONE,
        VIEWER,
        ADMIN
    }

    @Override
    public String toString() {
        return (role == Role.ADMIN ? "the admin token" : "the read-only token") + " from " + address;
    }
}
