package dev.relay.benchmarks.peers;

import static java.util.Objects.requireNonNull;

import org.apache.camel.Exchange;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.main.Main;
import org.jspecify.annotations.Nullable;

/** Does the job on Netty's own thread, and writes 500 rows at a time. It keeps nothing on disk. */
public final class CamelRoute extends RouteBuilder {
    private final String[] ports;

    private CamelRoute(String[] ports) {
        this.ports = ports;
    }

    public static void main(String[] ports) throws Exception {
        Main main = new Main();
        main.configure()
                .withJmxEnabled(false)
                .withMessageHistory(false)
                .withStreamCachingEnabled(false)
                .addRoutesBuilder(new CamelRoute(ports));
        main.run();
    }

    @Override
    public void configure() {
        from("netty:tcp://127.0.0.1:" + ports[0] + "?textline=true&sync=false&usingExecutorService=false")
                .process(exchange ->
                        exchange.getIn().setBody(TextJob.apply(exchange.getIn().getMandatoryBody(String.class))))
                .filter(exchange -> exchange.getIn().getBody() != null)
                .aggregate(constant(1), CamelRoute::append)
                .completionSize(500)
                .convertBodyTo(String.class)
                .to(
                        "netty:tcp://127.0.0.1:" + ports[1]
                                + "?textline=true&autoAppendDelimiter=false&sync=false&synchronous=true&producerPoolMaxTotal=1&producerPoolMinIdle=1&producerPoolMinEvictableIdle=86400000");
    }

    @SuppressWarnings("UnnecessaryStringBuilder") // It is kept as the body, and later rows are added to it.
    private static @Nullable Exchange append(@Nullable Exchange batch, @Nullable Exchange row) {
        Exchange first = requireNonNull(batch == null ? row : batch);
        Object line = requireNonNull(row).getIn().getBody();
        if (batch == null) {
            StringBuilder lines = new StringBuilder(64 << 10);
            first.getIn().setBody(lines);
        }
        ((StringBuilder) requireNonNull(first.getIn().getBody())).append(line);
        return first;
    }
}
