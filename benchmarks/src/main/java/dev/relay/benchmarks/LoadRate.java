package dev.relay.benchmarks;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.relay.api.event.EventReader;
import dev.relay.client.center.CenterServer;
import dev.relay.client.center.Delivery;
import dev.relay.harness.Distribution;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Writer;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** Measures LoadFile on the job's rows as CSV, at one size and at ten times that. */
final class LoadRate {
    private static final long LARGE_BYTES = 1_000_000_000;
    private static final int ROUNDS = 3;

    private final AtomicLong arrived = new AtomicLong();

    private LoadRate() {}

    static void measure(Distribution relay) throws IOException, InterruptedException {
        LoadRate load = new LoadRate();
        try (relay;
                CenterServer center = CenterServer.onPort(0).start(load::receive)) {
            relay.configure(
                            "ami.centers=sink=127.0.0.1:" + center.port(),
                            "ami.relay.guaranteed.messaging.enabled=true",
                            "ami.relay.journal.max.size=1GiB",
                            "ami.log.messages.max.files=2")
                    .start();
            long rows = write(relay.home().resolve("large.csv"), LARGE_BYTES, Long.MAX_VALUE) / 10 * 10;
            write(relay.home().resolve("small.csv"), Long.MAX_VALUE, rows / 10);
            Samples small = new Samples();
            Samples large = new Samples();
            load.seconds(relay, "small.csv", rows / 10);
            for (int round = 0; round < ROUNDS; round++) {
                small.add(load.seconds(relay, "small.csv", rows / 10));
                large.add(load.seconds(relay, "large.csv", rows));
            }
            System.out.printf(
                    Locale.ROOT,
                    "LoadFile: %,d rows of a 1 GB CSV in %.1f s, %,.0fk rows/s; a tenth of them in %.1f s%n",
                    rows,
                    large.median(),
                    (double) rows / large.median() / 1e3,
                    small.median());
            relay.stop();
        }
    }

    /** Times a V line, from sending it until it is answered and every row is at the Center. */
    private double seconds(Distribution relay, String file, long rows) throws IOException {
        arrived.set(0);
        Disk.settle();
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), relay.port());
                BufferedReader replies = new BufferedReader(new InputStreamReader(socket.getInputStream(), US_ASCII))) {
            long startNs = System.nanoTime();
            socket.getOutputStream()
                    .write(("L|I=\"benchmark\"\nV|T=\"LoadFile\"|TYPE=\"Trade\"|ID=\"id\"|LIMIT=" + rows + "|FILE=\""
                                    + file + "\"\n")
                            .getBytes(US_ASCII));
            String reply = replies.readLine() + replies.readLine();
            for (long answeredNs = System.nanoTime(); arrived.get() != rows; LockSupport.parkNanos(1_000_000)) {
                if (System.nanoTime() - answeredNs > TimeUnit.MINUTES.toNanos(1)) {
                    throw new IllegalStateException(arrived + " of " + rows + " rows came in order: " + reply);
                }
            }
            return (double) (System.nanoTime() - startNs) / 1e9;
        }
    }

    private void receive(Delivery delivery) {
        long count = arrived.get();
        for (EventReader event = delivery.reader(); event.next(); ) {
            count += event.getLong(1) == Rows.FIRST + count ? 1 : 0;
        }
        arrived.set(count);
    }

    private static long write(Path file, long maxBytes, long maxRows) throws IOException {
        SplittableRandom random = new SplittableRandom(1);
        long rows = 0;
        try (Writer out = Files.newBufferedWriter(file.resolveSibling("import").resolve(file.getFileName()))) {
            out.write("id,n,sym,px,qty,side,venue,fee,ok,time\n");
            for (long bytes = 0; bytes < maxBytes && rows < maxRows; rows++) {
                String line = "k" + random.nextInt(1000, 10_000) + "," + (Rows.FIRST + rows) + ",S"
                        + random.nextInt(100, 1000) + "," + random.nextInt(100, 1000) + "." + random.nextInt(10, 100)
                        + "," + random.nextInt(100, 1000) + "," + (random.nextBoolean() ? 'B' : 'S') + ",XNYS,0."
                        + random.nextInt(10, 100) + ",true,2024-03-09 10:" + random.nextInt(10, 60) + ":"
                        + random.nextInt(10, 60) + "\n";
                out.write(line);
                bytes += line.length();
            }
        }
        return rows;
    }
}
