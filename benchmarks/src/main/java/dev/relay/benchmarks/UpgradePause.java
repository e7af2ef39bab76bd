package dev.relay.benchmarks;

import dev.relay.api.event.EventReader;
import dev.relay.client.center.CenterServer;
import dev.relay.client.center.Delivery;
import dev.relay.harness.Bundles;
import dev.relay.harness.Distribution;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicLong;

/** Measures how long a Center gets no row of a feed while its plugin is upgraded. */
final class UpgradePause {
    private static final int UPGRADES = 20;

    private final AtomicLong longestGapNs = new AtomicLong();
    private long lastNs;
    private long last;
    private volatile boolean disordered;

    private UpgradePause() {}

    static void measure(Distribution relay) throws IOException, InterruptedException {
        UpgradePause pause = new UpgradePause();
        Samples gapsMs = new Samples();
        try (relay;
                CenterServer center = CenterServer.onPort(0).start(pause::receive)) {
            Bundles.counting(relay.home().resolve("plugins/counting.jar"), "1.0.0", "");
            Files.writeString(
                    relay.home().resolve("etc/relay.feedhandlers"), "[count]\nplugin = counting\nrows = 100\n");
            relay.configure(
                            "ami.centers=sink=127.0.0.1:" + center.port(),
                            "ami.relay.guaranteed.messaging.enabled=true")
                    .start();
            for (int minor = 0; minor <= UPGRADES; minor++) {
                Bundles.counting(relay.home().resolve("counting.jar"), "2." + minor, "");
                pause.longestGapNs.set(0);
                String outcome = relay.shell("relay:upgrade counting.jar");
                if (!outcome.contains("Upgraded") || pause.disordered) {
                    throw new IllegalStateException("rows are out of order, or the upgrade failed: " + outcome);
                } else if (minor > 0) {
                    gapsMs.add(pause.longestGapNs.get() / 1e6);
                }
            }
        }
        System.out.printf(
                Locale.ROOT,
                "Pause of a feed while its plugin is upgraded: median %.0f ms, longest %.0f ms%n",
                gapsMs.median(),
                gapsMs.max());
    }

    private void receive(Delivery delivery) {
        long nowNs = System.nanoTime();
        longestGapNs.accumulateAndGet(nowNs - lastNs, Math::max);
        lastNs = nowNs;
        for (EventReader event = delivery.reader(); event.next(); ) {
            if (!Long.toString(++last).equals(event.id())) {
                disordered = true;
            }
        }
    }
}
