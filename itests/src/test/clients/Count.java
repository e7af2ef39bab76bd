import dev.relay.api.command.CommandDefinition;
import dev.relay.api.command.CommandResponse;
import dev.relay.api.event.Event;
import dev.relay.client.publisher.RelayPublisher;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLContext;

/** Publishes rows 1, 2, 3 and so on until its command is called, and prints how many that was. */
public class Count {
    public static void main(String[] arguments) throws Exception {
        CountDownLatch stop = new CountDownLatch(1);
        long count = 0;
        try (RelayPublisher relay = RelayPublisher.to("localhost", Integer.parseInt(arguments[0]), "java")
                .tls(SSLContext.getDefault())
                .maxPendingBytes(256 << 10)
                .connect()) {
            relay.define(CommandDefinition.of("stopJava", "Stop counting in Java"), call -> {
                stop.countDown();
                return CommandResponse.done(
                        call.arguments().get("why") + ", " + ((int) call.arguments().get("n") + 1));
            });
            do {
                relay.publish(Event.upsert("Java", Long.toString(++count)));
            } while (!stop.await(count % 20 == 0 ? 1 : 0, TimeUnit.MILLISECONDS));
        }
        System.out.println(count);
    }
}
