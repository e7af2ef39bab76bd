package dev.relay.benchmarks;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.relay.protocol.text.LineSplitter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;

/** A Center that takes realtime lines as a resuming relay would, with one reply for each read. */
final class LineSink extends Sink implements LineSplitter.Lines {
    private final ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
    private long sequence;
    private long nowNs;

    LineSink() throws IOException {
        Thread thread = new Thread(this::serve, "line-sink");
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    String address() {
        return "ami://127.0.0.1:" + server.getLocalPort();
    }

    @Override
    public void close() throws IOException {
        server.close();
    }

    @Override
    public boolean line(byte[] bytes, int from, int to) {
        if (bytes[from] == 'O') {
            sequence = numberAt(bytes, from + 2);
            int key = from;
            while (bytes[key] != 'n') {
                key++;
            }
            arrivals.row((int) numberAt(bytes, key + 2), nowNs);
        }
        return true;
    }

    @Override
    public boolean skipped(byte[] start, String reason) {
        throw new IllegalStateException(reason);
    }

    private void serve() {
        byte[] buffer = new byte[256 << 10];
        try (Socket socket = server.accept()) {
            socket.setTcpNoDelay(true);
            LineSplitter splitter = new LineSplitter(1024);
            for (int count; (count = socket.getInputStream().read(buffer)) > 0; ) {
                nowNs = System.nanoTime();
                splitter.split(buffer, 0, count, this);
                socket.getOutputStream().write(("M@0|Q=" + sequence + "|S=0|M=\"OK\"\n").getBytes(US_ASCII));
            }
        } catch (IOException e) {
            if (!server.isClosed()) {
                throw new UncheckedIOException(e);
            }
        }
    }

    private static long numberAt(byte[] bytes, int from) {
        long number = 0;
        for (int at = from; bytes[at] != '|'; at++) {
            number = number * 10 + bytes[at] - '0';
        }
        return number;
    }
}
