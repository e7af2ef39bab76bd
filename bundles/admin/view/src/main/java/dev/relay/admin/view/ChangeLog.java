package dev.relay.admin.view;

import java.util.Map;
import java.util.concurrent.Callable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Records who changed what. The distribution sends this logger to {@code log/changes.log} too. */
public final class ChangeLog {
    private static final Logger LOG = LoggerFactory.getLogger("dev.relay.changes");
    private static final int MAX_CHARS = 200;

    private ChangeLog() {}

    /** Makes a change, and logs it with its outcome and any words that it returns, alone or as a {@code message}. The description must hold no secret. */
    public static <T> T record(String who, String what, Callable<T> change) throws Exception {
        String outcome = "failed";
        try {
            T result = change.call();
            Object words = result instanceof Map<?, ?> map ? map.get("message") : result;
            outcome = words instanceof String text ? "done: " + brief(text) : "done";
            return result;
        } finally {
            note(who, what, outcome);
        }
    }

    public static void note(String who, String what, String outcome) {
        LOG.info("{}: {}: {}", Listing.printable(who), brief(what), outcome);
    }

    private static String brief(String text) {
        return Listing.printable(text.length() > MAX_CHARS ? text.substring(0, MAX_CHARS) + "..." : text);
    }
}
