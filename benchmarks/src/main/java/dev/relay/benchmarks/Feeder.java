package dev.relay.benchmarks;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** A plain publisher: it logs in, writes rows, and reads the reply to every one. */
final class Feeder implements Closeable {
    private final Socket socket;
    private final FutureTask<Long> replies;

    Feeder(int port, int rows) throws IOException {
        socket = new Socket(InetAddress.getLoopbackAddress(), port);
        socket.setTcpNoDelay(true);
        socket.getOutputStream().write("L|I=\"benchmark\"\n".getBytes(US_ASCII));
        replies = new FutureTask<>(() -> readReplies(rows + 1));
        new Thread(replies, "replies").start();
    }

    void send(Rows rows, int from, int to) throws IOException {
        socket.getOutputStream().write(rows.bytes, from * Rows.BYTES, (to - from) * Rows.BYTES);
    }

    /** Returns when the last reply came. */
    long awaitReplies() throws InterruptedException, ExecutionException, TimeoutException {
        return replies.get(2, TimeUnit.MINUTES);
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }

    private long readReplies(int expected) throws IOException {
        byte[] buffer = new byte[256 << 10];
        for (int lines = 0; lines < expected; ) {
            int count = socket.getInputStream().read(buffer);
            if (count < 0) {
                throw new EOFException("only " + lines + " of " + expected + " replies came");
            }
            for (int at = 0; at < count; at++) {
                lines += buffer[at] == '\n' ? 1 : 0;
            }
        }
        return System.nanoTime();
    }
}
