package dev.relay.api.link;

import dev.relay.api.command.CommandCall;
import dev.relay.api.datasource.Datasource;
import dev.relay.api.datasource.Operation;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** What a Center asks of the relay. The kinds are the records below, and later releases may add more. */
public interface Request {
    /**
     * Follows the live sessions and their commands, until it is cancelled. The rows are upserts and deletes, first of
     * all that there is and then of what changes, and an empty batch ends each update.
     */
    record Watch() implements Request {
        /** The type of a row that has a session's number for its id, and {@code login}, {@code feed} and {@code remote}. */
        public static final String SESSION = "Session";

        /** The type of a row that has {@code <session>/<command>} for its id, and all the command's attributes. */
        public static final String COMMAND = "Command";
    }

    /**
     * Runs a command. It ends in {@link Answer.Responded}.
     *
     * @param session the number of the session to run it; 0 for the newest that defines it, if those have one login
     * @param timeout up to a day
     */
    record Call(CommandCall call, long session, Duration timeout) implements Request {
        public Call {
            if (timeout.compareTo(Duration.ofMillis(1)) < 0 || timeout.compareTo(Duration.ofDays(1)) > 0) {
                throw new IllegalArgumentException("a timeout must be from 1ms to 1d");
            }
        }

        /** Asks for any session, and waits for 30 seconds. */
        public Call(CommandCall call) {
            this(call, 0, Duration.ofSeconds(30));
        }
    }

    /** Asks for the current rows of the snapshot types, in their place in the stream. It ends in {@link Answer.Snapshotted}. */
    record Snapshot() implements Request {}

    /**
     * Has the stream wait while what it has carried is sent again. It ends in {@link Answer.Replayed}.
     *
     * @param sequence where to start, unless a time is given; 0 for the oldest that is kept
     * @param eventsPerSecond 0 for no limit
     */
    record Replay(long sequence, @Nullable Instant time, long eventsPerSecond) implements Request {
        public Replay {
            if (sequence < 0 || eventsPerSecond < 0) {
                throw new IllegalArgumentException("a sequence number or rate cannot be negative");
            }
        }

        public static Replay from(long sequence) {
            return new Replay(sequence, null, 0);
        }

        public static Replay since(Instant time) {
            return new Replay(0, time, 0);
        }

        public Replay atRate(long perSecond) {
            return new Replay(sequence, time, perSecond);
        }
    }

    /** Works on a datasource. It ends in {@link Answer.Rows}. */
    record Access(Datasource datasource, Operation operation) implements Request {}
}
