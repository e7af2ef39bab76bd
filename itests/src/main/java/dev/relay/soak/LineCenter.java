package dev.relay.soak;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A Center on a bare socket that takes {@code ami://} and resumes streams, as another relay does. */
final class LineCenter implements AutoCloseable {
    private static final Pattern ROW = Pattern.compile("O#(\\d+)\\|T=\"(\\w+)\"\\|I=\"(\\d+)\"(.*)");
    private static final Pattern FIELD =
            Pattern.compile("\\|(\\w+)=(?:\"((?:[^\"\\\\]|\\\\.)*+)\"|([^|]*?)[LD]?(?=\\||$))");
    private static final Pattern ESCAPE = Pattern.compile("\\\\(.)");

    private final ServerSocket server = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final String name;
    private final Checker checker;
    private final Map<String, Long> taken = new HashMap<>();
    private @Nullable Socket newest;

    LineCenter(String name, Checker checker) throws IOException {
        this.name = name;
        this.checker = checker;
        background(() -> {
            while (true) {
                Socket socket = server.accept();
                background(() -> serve(socket));
            }
        });
    }

    int port() {
        return server.getLocalPort();
    }

    @Override
    public void close() throws IOException {
        server.close();
    }

    private long serve(Socket socket) throws IOException {
        try (socket) {
            InputStream in = new BufferedInputStream(socket.getInputStream());
            String login = wholeLine(in);
            answer(socket, 0, "|resumeAfter=" + takeOver(socket, login) + "L");
            while (true) {
                long number = take(socket, login, wholeLine(in));
                if (number % 64 == 0 || in.available() == 0) {
                    answer(socket, number, "");
                }
            }
        }
    }

    private synchronized long takeOver(Socket socket, String login) throws IOException {
        if (newest != null) {
            newest.close();
        }
        newest = socket;
        return taken.getOrDefault(login, 0L);
    }

    private synchronized long take(Socket socket, String login, String line) throws IOException {
        Matcher row = ROW.matcher(line);
        if (!socket.equals(newest)) {
            throw new IOException("a newer connection has taken over");
        } else if (!row.matches()) {
            checker.found(name + " got the line " + line);
            throw new IOException(line);
        }
        long number = Long.parseLong(row.group(1));
        taken.put(login, number);
        Map<String, String> fields = new HashMap<>();
        for (Matcher field = FIELD.matcher(row.group(4)); field.find(); ) {
            fields.put(
                    field.group(1),
                    field.group(2) == null
                            ? field.group(3)
                            : ESCAPE.matcher(field.group(2)).replaceAll("$1"));
        }
        checker.arrived(name, Row.from(row.group(2), row.group(3), fields));
        return number;
    }

    /** A line that a failure has cut short must not pass for a whole one. */
    private static String wholeLine(InputStream in) throws IOException {
        StringBuilder line = new StringBuilder();
        for (int next; (next = in.read()) != '\n'; line.append((char) next)) {
            if (next < 0) {
                throw new EOFException();
            }
        }
        return line.toString();
    }

    private static void answer(Socket socket, long number, String more) throws IOException {
        socket.getOutputStream().write(("M@0|Q=" + number + "|S=0|M=\"OK\"" + more + "\n").getBytes(UTF_8));
    }

    private static void background(Callable<Long> work) {
        Thread thread = new Thread(new FutureTask<>(work), "line-center");
        thread.setDaemon(true);
        thread.start();
    }
}
