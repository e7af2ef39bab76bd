package dev.relay.api.plugin;

/** An option cannot be used. The host adds the file and line; the message must not show a secret. */
public final class OptionException extends IllegalArgumentException {
    private static final long serialVersionUID = 1;

    private final String option;

    public OptionException(String option, String problem) {
        super(problem);
        this.option = option;
    }

    public String option() {
        return option;
    }
}
