package dev.relay.itests;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.FutureTask;

/** Passes TCP through on loopback, and can cut its connections or swallow what they carry. */
final class Proxy implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private final Set<Socket> swallowed = ConcurrentHashMap.newKeySet();
    private final Set<Socket> targets = ConcurrentHashMap.newKeySet();

    Proxy(int targetPort) throws IOException {
        background(() -> {
            while (!listener.isClosed()) {
                Socket client = listener.accept();
                Socket target = new Socket(InetAddress.getLoopbackAddress(), targetPort);
                sockets.addAll(List.of(client, target));
                targets.add(target);
                background(() -> pump(client, target));
                background(() -> pump(target, client));
            }
            return null;
        });
    }

    String address() {
        return "127.0.0.1:" + listener.getLocalPort();
    }

    /** Makes the open connections pass nothing on, in either direction, without closing them. */
    void swallow() {
        swallowed.addAll(sockets);
    }

    /** Makes the open connections pass nothing back from the target. */
    void swallowReplies() {
        swallowed.addAll(targets);
    }

    void cut() throws IOException {
        for (Socket socket : List.copyOf(sockets)) {
            socket.close();
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
        cut();
    }

    private Void pump(Socket from, Socket to) throws IOException {
        byte[] buffer = new byte[16 << 10];
        try (from) {
            for (int count; (count = from.getInputStream().read(buffer)) > 0; ) {
                if (!swallowed.contains(from)) {
                    to.getOutputStream().write(buffer, 0, count);
                }
            }
        } finally {
            if (!swallowed.contains(from)) {
                to.close();
            }
        }
        return null;
    }

    private static void background(Callable<Void> work) {
        Thread thread = new Thread(new FutureTask<>(work), "proxy");
        thread.setDaemon(true);
        thread.start();
    }
}
