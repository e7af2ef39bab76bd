package dev.relay.host.admin;

import java.util.List;

/** A service by which a bundle other than core adds to the relay's status. It must answer at once. */
public interface Reporter {
    List<Problem> problems();
}
