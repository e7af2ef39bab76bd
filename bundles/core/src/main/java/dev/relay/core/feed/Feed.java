package dev.relay.core.feed;

import dev.relay.api.feed.FeedHandlerFactory;
import dev.relay.core.config.FeedConfig;
import dev.relay.core.support.Backoff;
import dev.relay.core.support.Plugins;
import dev.relay.core.support.Signal;
import dev.relay.core.support.Threads;
import dev.relay.host.admin.FeedStatus;
import dev.relay.host.admin.SessionStatus;
import dev.relay.host.config.Causes;
import dev.relay.host.config.ConfigException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps one configured feed running: on a thread of its own, it makes one run of the handler after another. */
final class Feed {
    private static final Logger LOG = LoggerFactory.getLogger(Feed.class);
    private static final Duration STEADY = Duration.ofSeconds(10);
    private static final int MAX_HUNG_THREADS = 4;

    /** What a run was made from. When any of it is no longer current, the run is stopped. */
    private record Basis(FeedConfig config, Plugins.@Nullable Installed<FeedHandlerFactory> plugin) {}

    private final FeedHost host;
    private final Plugins<FeedHandlerFactory> plugins;
    private final Tally tally = new Tally(null);
    private final Signal changes = new Signal();
    private final Thread thread;
    private final List<FeedRun> hung = new ArrayList<>();
    private int failures;

    private volatile FeedConfig config;
    private volatile Basis basis;
    private volatile @Nullable FeedRun run;
    private volatile FeedStatus.State state = FeedStatus.State.WAITING;
    private volatile String reason = "";
    private volatile boolean stopped;

    private Feed(FeedConfig config, FeedHost host, Plugins<FeedHandlerFactory> plugins) {
        this.config = config;
        this.host = host;
        this.plugins = plugins;
        this.basis = new Basis(config, null);
        this.thread = Threads.create("feed-" + config.id(), this::supervise);
    }

    static Feed start(FeedConfig config, FeedHost host, Plugins<FeedHandlerFactory> plugins) {
        Feed feed = new Feed(config, host, plugins);
        feed.thread.start();
        return feed;
    }

    String id() {
        return config.id();
    }

    void configure(FeedConfig changed) {
        config = changed;
        wake();
    }

    void wake() {
        changes.raise();
    }

    boolean usesOldPlugin() {
        return run != null && !Objects.equals(basis.plugin(), currentBasis().plugin());
    }

    void requestStop() {
        stopped = true;
        wake();
    }

    void awaitStop() {
        Threads.join(thread, Duration.ofSeconds(15));
    }

    FeedStatus status() {
        FeedRun current = run;
        boolean running = current != null && current.isStarted();
        return new FeedStatus(
                id(),
                config.plugin(),
                running ? FeedStatus.State.RUNNING : state,
                running ? "" : reason,
                current == null ? 0 : current.input().sessionCount(),
                tally.counts());
    }

    List<SessionStatus> sessions() {
        FeedRun current = run;
        return current == null ? List.of() : current.input().sessions();
    }

    private Basis currentBasis() {
        FeedConfig now = config;
        return new Basis(now, plugins.find(now.plugin()));
    }

    private boolean isOutdated() {
        return stopped || !basis.equals(currentBasis());
    }

    private void supervise() {
        while (!stopped) {
            if (isOutdated()) {
                basis = currentBasis();
                failures = 0;
                hung.clear();
            }
            hung.removeIf(old -> !old.isRunning());
            Plugins.Installed<FeedHandlerFactory> plugin = basis.plugin();
            if (plugin == null) {
                waitFor("no installed feed handler has the type \"" + config.plugin() + "\"");
            } else if (host.settings().get() == null) {
                waitFor("the journal is not open");
            } else if (!host.rules().isOpen()) {
                waitFor("no rules are in force");
            } else if (config.waitForCenter() && !host.centerSeen().getAsBoolean()) {
                waitFor("no Center has connected yet, and wait.for.center is set");
            } else if (hung.size() >= MAX_HUNG_THREADS) {
                waitFor("its handler hangs; restart the handler's bundle");
            } else {
                attempt(plugin);
            }
        }
    }

    private void waitFor(String cause) {
        reason = cause;
        state = FeedStatus.State.WAITING;
        changes.await(Duration.ofSeconds(5));
    }

    private void attempt(Plugins.Installed<FeedHandlerFactory> plugin) {
        if (failures == 0) {
            reason = "";
            state = FeedStatus.State.STARTING;
        }
        long startNs = System.nanoTime();
        Throwable failure;
        try {
            failure = watch(new FeedRun(
                    id(), host, tally, plugin.factory(), basis.config().resolve(plugin), changes));
        } catch (ConfigException e) {
            failure = e;
        }
        if (failure != null) {
            failures = System.nanoTime() - startNs > STEADY.toNanos() ? 1 : failures + 1;
            if (failures == 1 || !reason.equals(Causes.describe(failure))) {
                LOG.error("Feed {} failed, and will be restarted", id(), failure);
            }
            reason = Causes.describe(failure);
            state = FeedStatus.State.FAILED;
            changes.awaitUnless(this::isOutdated, Backoff.after(failures));
        }
    }

    /** Runs a handler until it fails or is outdated, and returns its failure, if any. */
    private @Nullable Throwable watch(FeedRun attempt) {
        run = attempt;
        attempt.start();
        while (attempt.failure() == null && !isOutdated()) {
            changes.await(host.deadline().dividedBy(10));
            attempt.enforceDeadline();
        }
        Throwable failure = attempt.failure();
        attempt.stop();
        run = null;
        if (attempt.isRunning()) {
            hung.add(attempt);
        }
        return failure;
    }
}
