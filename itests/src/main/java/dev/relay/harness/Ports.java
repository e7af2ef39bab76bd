package dev.relay.harness;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.atomic.AtomicInteger;

/** Finds free ports on loopback. */
public final class Ports {
    /** Below the range from which the system gives out ports, so that none is taken while its server is down. Each fork has its own. */
    private static final AtomicInteger NEXT = new AtomicInteger(10_000
            + 5000 * Integer.getInteger("relay.fork", 0)
            + (int) (ProcessHandle.current().pid() % 40) * 100);

    private Ports() {}

    public static int free() {
        IOException failure = new IOException("no port is free");
        for (int tries = 0; tries < 1000; tries++) {
            try (ServerSocket socket = new ServerSocket(NEXT.getAndIncrement(), 1, InetAddress.getLoopbackAddress())) {
                return socket.getLocalPort();
            } catch (IOException taken) {
                failure = taken;
            }
        }
        throw new UncheckedIOException(failure);
    }

    public static boolean isOpen(int port) {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            return socket.isConnected();
        } catch (IOException refused) {
            return false;
        }
    }
}
