package dev.relay.api.function;

import org.osgi.annotation.versioning.ConsumerType;

/**
 * The service that adds one function. It is called from many threads at once, for every event, so it should be quick,
 * keep no state and do no I/O. One that overruns five seconds is not called again until its bundle is restarted.
 */
@ConsumerType
public interface RuleFunction {
    /**
     * Returns how it is called, such as {@code round(number, places?)}. A parameter that ends in {@code ?} may be left
     * out, and one that ends in {@code ...} may be repeated.
     */
    String signature();

    /** Returns one line of help. */
    String help();

    /** Tells whether it is called with null arguments. If not, any null argument makes the result null. */
    default boolean takesNull() {
        return false;
    }

    /** Computes the result. If it throws, the expression fails, and the message shows as the rule's last error. */
    void apply(Call call) throws Exception;
}
