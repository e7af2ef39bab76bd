package dev.relay.admin.http.server;

import dev.relay.admin.http.Site;
import dev.relay.admin.http.Toolbox;
import dev.relay.host.admin.Problem;
import dev.relay.host.admin.Reporter;
import dev.relay.host.config.Causes;
import dev.relay.host.config.ConfigException;
import dev.relay.host.config.Folders;
import dev.relay.host.config.PropertyFile;
import dev.relay.host.config.WatchedFiles;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the server as {@code relay.cfg} says, and the token files in place. Thread-safe. */
public final class HttpKeeper implements Reporter, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(HttpKeeper.class);

    private final Folders folders;
    private final List<Site> sites;
    private final Toolbox tools;
    private final Tokens tokens;
    private final Logins logins = new Logins();
    private final WatchedFiles watched;
    private final ScheduledExecutorService upkeep =
            Executors.newSingleThreadScheduledExecutor(new DefaultThreadFactory("relay-http-upkeep", true));
    private final Future<?> ticks;
    private @Nullable HttpSettings settings;
    private @Nullable HttpServer server;
    private List<Problem> ofTheFile = List.of();
    private volatile List<Problem> problems = List.of();

    /** Takes a list of sites that is safe to change while the server runs. */
    public HttpKeeper(Folders folders, List<Site> sites, Toolbox tools) {
        this.folders = folders;
        this.sites = sites;
        this.tools = tools;
        this.tokens = new Tokens(folders.etc());
        this.watched = new WatchedFiles(() -> List.of(folders.configFile()), System::nanoTime);
        reload();
        tick();
        this.ticks = upkeep.scheduleWithFixedDelay(this::tick, 500, 500, TimeUnit.MILLISECONDS);
    }

    @Override
    public List<Problem> problems() {
        return problems;
    }

    @Override
    public synchronized void close() {
        ticks.cancel(false);
        upkeep.shutdown();
        use(null);
    }

    private synchronized void tick() {
        if (upkeep.isShutdown()) {
            return;
        } else if (watched.poll()) {
            reload();
        }
        List<Problem> found = new ArrayList<>(ofTheFile);
        found.addAll(tokens.ensure());
        HttpSettings wanted = settings;
        if (server == null && wanted != null && wanted.port() >= 0) {
            try {
                server = new HttpServer(new Gate(tokens, logins, sites, tools, wanted));
                LOG.info("Listening for HTTP on port {}{}", wanted.port(), wanted.tls() == null ? "" : ", with TLS");
            } catch (IOException e) {
                found.add(Problem.error("cannot listen for HTTP on port " + wanted.port() + ": " + Causes.describe(e)
                        + "; http.port in relay.cfg sets it"));
            }
        }
        problems = found;
    }

    private synchronized void reload() {
        try {
            HttpSettings read = HttpSettings.read(PropertyFile.read(folders.configFile(), folders.root()));
            if (settings == null || (watched.unchanged() && !read.options().equals(settings.options()))) {
                use(read);
            }
            ofTheFile = read.warnings().stream().map(Problem::warning).toList();
        } catch (ConfigException e) {
            ofTheFile = List.of(Problem.error(Causes.describe(e)));
        }
    }

    private void use(@Nullable HttpSettings next) {
        Optional.ofNullable(server).ifPresent(HttpServer::close);
        server = null;
        settings = next;
    }
}
