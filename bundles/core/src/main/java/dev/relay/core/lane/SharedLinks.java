package dev.relay.core.lane;

import static java.util.Objects.requireNonNull;

import dev.relay.api.link.CenterLink;
import dev.relay.api.link.CenterLinkFactory;
import dev.relay.api.link.LinkContext;
import java.util.ArrayList;
import java.util.List;

/** Gives the Centers that have the same address and options one connection between them. Thread-safe. */
final class SharedLinks {
    private final List<Trunk> trunks = new ArrayList<>();

    synchronized CenterLink join(CenterLinkFactory factory, LinkContext center) {
        trunks.removeIf(Trunk::hasEnded);
        for (Trunk trunk : trunks) {
            CenterLink branch = trunk.serves(factory, center) ? trunk.join(center) : null;
            if (branch != null) {
                return branch;
            }
        }
        Trunk trunk = new Trunk(factory, center, this::forget);
        trunks.add(trunk);
        return requireNonNull(trunk.join(center));
    }

    /** A trunk that is kept would keep its plugin's classes. */
    private synchronized void forget(Trunk ended) {
        trunks.remove(ended);
    }
}
