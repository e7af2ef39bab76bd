package dev.relay.core;

import dev.relay.api.feed.FeedHandlerFactory;
import dev.relay.api.link.CenterLinkFactory;
import dev.relay.core.config.ConfigReader;
import dev.relay.core.config.RelayConfig;
import dev.relay.core.feed.FeedHost;
import dev.relay.core.feed.Feeds;
import dev.relay.core.pipeline.Pipeline;
import dev.relay.core.support.Plugins;
import dev.relay.core.support.Signal;
import dev.relay.core.support.Threads;
import dev.relay.host.admin.Administration;
import dev.relay.host.admin.Problem;
import dev.relay.host.config.ConfigException;
import dev.relay.host.config.PropertyFile;
import dev.relay.host.config.WatchedFiles;
import dev.relay.host.journal.JournalFactory;
import dev.relay.host.journal.JournalSettings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A running relay, with no framework around it. Plugins and the journal may come and go at any time, and changes to
 * the configuration file are applied as they settle. Thread-safe.
 */
public final class Relay implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Relay.class);
    private static final Duration TICK = Duration.ofMillis(250);
    private static final int TICKS_PER_UPKEEP = 4;

    private final Path root;
    private final Path configFile;
    private final Plugins<FeedHandlerFactory> handlers = new Plugins<>();
    private final Plugins<CenterLinkFactory> links = new Plugins<>();
    private final Pipeline pipeline = new Pipeline(links, this::centerConnected);
    private final JournalKeeper journal = new JournalKeeper(pipeline);
    private final Feeds feeds;
    private final WatchedFiles watched;
    private final Signal closing = new Signal();
    private final Thread ticker = Threads.create("upkeep", this::tick);
    private final Administration administration;

    private volatile @Nullable RelayConfig config;
    private volatile @Nullable String configError;
    private volatile boolean centerSeen;
    private volatile boolean closed;

    /**
     * Makes a relay that does nothing until it is started.
     *
     * @param root where relative paths start
     * @param handlerDeadline how long a call into a feed handler may take
     */
    public Relay(Path root, Path configFile, Duration handlerDeadline) {
        this.root = root;
        this.configFile = configFile;
        this.feeds = new Feeds(new FeedHost(pipeline, journal::settings, () -> centerSeen, handlerDeadline), handlers);
        this.watched = new WatchedFiles(() -> List.of(configFile), System::nanoTime);
        this.administration = new RelayAdministration(this, pipeline, feeds);
    }

    public synchronized void start() {
        reload();
        ticker.start();
    }

    public Administration administration() {
        return administration;
    }

    public synchronized void addJournal(JournalFactory factory) {
        journal.add(factory);
        openJournal();
    }

    /** Closes the journal if this factory opened it. Feeds wait until there is another. */
    public synchronized void removeJournal(JournalFactory factory) {
        journal.remove(factory);
        openJournal();
    }

    public void addFeedHandler(FeedHandlerFactory factory) {
        handlers.add(factory);
        feeds.pluginsChanged();
    }

    /** Returns once the factory's handlers have stopped. */
    public void removeFeedHandler(FeedHandlerFactory factory) {
        handlers.remove(factory);
        feeds.pluginsChanged();
    }

    public void addLink(CenterLinkFactory factory) {
        links.add(factory);
        pipeline.linksChanged();
    }

    /** Returns once the factory's links are closed. */
    public void removeLink(CenterLinkFactory factory) {
        links.remove(factory);
        pipeline.linksChanged();
    }

    @Override
    public synchronized void close() {
        closed = true;
        closing.raise();
        feeds.close();
        pipeline.close();
        journal.close();
    }

    /** Returns the configuration in force; null if there has been no good one. */
    @Nullable
    RelayConfig config() {
        return config;
    }

    /** Returns what is wrong with the configuration, and with the opening and upkeep of the journal. */
    List<Problem> setupProblems() {
        RelayConfig current = config;
        List<Problem> problems = new ArrayList<>();
        if (configError != null) {
            problems.add(Problem.error(configError
                    + (current == null
                            ? "; the relay waits for a good configuration"
                            : "; the last good configuration stays in force")));
        }
        if (current != null) {
            problems.addAll(journal.problems());
            warnings(current).forEach(warning -> problems.add(Problem.warning(warning)));
        }
        return problems;
    }

    private void centerConnected() {
        centerSeen = true;
        feeds.wake();
    }

    private void tick() {
        for (long count = 1; !closed; count++) {
            closing.awaitUnless(() -> closed, TICK);
            try {
                if (watched.poll()) {
                    reload();
                }
                if (count % TICKS_PER_UPKEEP == 0) {
                    openJournal();
                    journal.maintain();
                }
            } catch (RuntimeException | OutOfMemoryError e) {
                LOG.error("Upkeep failed, and will be tried again", e);
            }
        }
    }

    private synchronized void reload() {
        RelayConfig read;
        try {
            read = ConfigReader.read(PropertyFile.read(configFile, root));
            checkWithPlugins(read);
        } catch (ConfigException e) {
            configError = e.getMessage();
            LOG.error("{}", configError);
            return;
        }
        if (!closed && (config == null || watched.unchanged())) {
            config = read;
            configError = null;
            pipeline.configure(read.centers());
            openJournal();
            feeds.configure(read.feeds());
            LOG.info("{} is in force", configFile.getFileName());
            warnings(read).forEach(warning -> LOG.warn("{}", warning));
        }
    }

    private synchronized void openJournal() {
        RelayConfig current = config;
        if (current != null && !closed && journal.reconcile(current)) {
            feeds.wake();
        }
    }

    /** Options of a plugin that is not installed are checked when it comes, and then fail only their own feed or link. */
    private void checkWithPlugins(RelayConfig read) {
        read.feeds()
                .forEach(feed ->
                        Optional.ofNullable(handlers.find(feed.plugin())).ifPresent(feed::resolve));
        read.centers()
                .forEach(center ->
                        Optional.ofNullable(links.find(center.plugin())).ifPresent(center::resolve));
    }

    private List<String> warnings(RelayConfig current) {
        List<String> warnings = new ArrayList<>(current.warnings());
        current.feeds().forEach(feed -> warnings.addAll(feed.options().unknownKeys(handlers.find(feed.plugin()))));
        current.centers().forEach(center -> warnings.addAll(center.options().unknownKeys(links.find(center.plugin()))));
        JournalSettings open = journal.settings();
        if (open != null && !open.folder().equals(current.journal().folder())) {
            warnings.add(
                    "ami.relay.persist.dir takes effect at the next start; the journal is still in " + open.folder());
        }
        return warnings;
    }
}
