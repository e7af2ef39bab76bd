package dev.relay.testkit;

import dev.relay.api.feed.AmiRelayIn;
import dev.relay.api.feed.FeedHandler;
import dev.relay.api.feed.FeedHandlerFactory;
import dev.relay.api.feed.Session;
import dev.relay.api.feed.SessionClosedException;
import dev.relay.api.format.Codec;
import dev.relay.api.plugin.Options;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One handler, on a thread whose group shows what other threads it has started. */
final class Run implements AmiRelayIn {
    private static final int STOP_MS = 5000;
    private static final Pattern JDK_THREADS = Pattern.compile(
            "ForkJoinPool\\.commonPool.*|CompletableFutureDelayScheduler|process reaper.*|Keep-Alive.*");

    private final Store store;
    private final Supplier<Codec> codecs;
    private final ThreadGroup group = new ThreadGroup("feed");
    private final Thread thread;
    private final CountDownLatch stopping = new CountDownLatch(1);
    private final List<MemorySession> sessions = new CopyOnWriteArrayList<>();
    private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
    private volatile boolean polled;

    Run(FeedHandlerFactory factory, Options options, Store store, Supplier<Codec> codecs) {
        this.store = store;
        this.codecs = codecs;
        this.thread = new Thread(group, () -> run(factory, options), "feed-harness");
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public Session open(String login, String remote) {
        return add(new MemorySession(store, login, null));
    }

    @Override
    public CompletableFuture<Session> resume(String login, String remote, String source, @Nullable Duration keep) {
        sessions.stream().filter(older -> source.equals(older.source)).forEach(MemorySession::revoke);
        return CompletableFuture.completedFuture(add(new MemorySession(store, login, source)));
    }

    @Override
    public Session lease(String login, String remote) {
        return open(login, remote);
    }

    @Override
    public Codec codec() {
        return codecs.get();
    }

    @Override
    public void fail(Throwable cause) {
        if (!(cause instanceof SessionClosedException)) {
            failure.compareAndSet(null, cause);
        }
    }

    boolean hasPolled() {
        return polled;
    }

    void checkHealth() {
        Throwable cause = failure.get();
        if (cause != null) {
            throw new AssertionError("the handler failed: " + cause, cause);
        }
    }

    void stop() {
        stopping.countDown();
        for (long startNs = System.nanoTime();
                (thread.isAlive() || !leftOver().isEmpty()) && System.nanoTime() - startNs < STOP_MS * 1_000_000L; ) {
            LockSupport.parkNanos(1_000_000);
        }
        sessions.forEach(MemorySession::revoke);
        List<String> left = leftOver();
        if (thread.isAlive()) {
            AssertionError late = new AssertionError("the handler did not stop within 5 s; it is at the place below");
            late.setStackTrace(thread.getStackTrace());
            thread.interrupt();
            throw late;
        }
        checkHealth();
        if (!left.isEmpty()) {
            throw new AssertionError("the handler has stopped, but left the threads " + left);
        }
    }

    private List<String> leftOver() {
        Thread[] threads = new Thread[group.activeCount() + 8];
        return Stream.of(threads)
                .limit(group.enumerate(threads))
                .map(Thread::getName)
                .filter(JDK_THREADS.asMatchPredicate().negate())
                .toList();
    }

    private Session add(MemorySession session) {
        sessions.add(session);
        return session;
    }

    private void run(FeedHandlerFactory factory, Options options) {
        FeedHandler handler = null;
        try {
            handler = factory.create(options);
            handler.start(this);
            for (Duration pause = Duration.ZERO;
                    !stopping.await(pause == null ? Long.MAX_VALUE : pause.toNanos(), TimeUnit.NANOSECONDS);
                    polled = true) {
                pause = handler.poll();
            }
        } catch (Throwable thrown) {
            fail(thrown);
            polled = true;
        }
        try {
            if (handler != null) {
                handler.stop();
            }
        } catch (Throwable thrown) {
            fail(thrown);
        }
    }
}
