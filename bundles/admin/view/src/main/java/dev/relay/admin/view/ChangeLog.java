package dev.relay.admin.view;

import java.util.concurrent.Callable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Records who changed what. The distribution sends this logger to {@code log/changes.log} too. */
public final class ChangeLog {
    private static final Logger LOG = LoggerFactory.getLogger("dev.relay.changes");
    private static final int MAX_CHARS = 200;

    private ChangeLog() {}

    /** Makes a change, and logs it with its outcome. The description must hold no secret. */
    public static <T> T record(String who, String what, Callable<T> change) throws Exception {
        String outcome = "failed";
        try {
            T result = change.call();
            outcome = "done";
            return result;
        } finally {
            note(who, what, outcome);
        }
    }

    public static void note(String who, String what, String outcome) {
        LOG.info(
                "{}: {}: {}",
                Listing.printable(who),
                Listing.printable(what.length() > MAX_CHARS ? what.substring(0, MAX_CHARS) + "..." : what),
                outcome);
    }
}
