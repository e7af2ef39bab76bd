package dev.relay.benchmarks.peers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Does the job on the way into one partition, a record for each row, and writes that partition out to the sink. */
public final class KafkaGlue {
    private static final String TOPIC = "rows";

    private KafkaGlue() {}

    public static void main(String[] ports) throws IOException {
        String broker = "127.0.0.1:" + ports[2];
        Map<String, Object> settings = Map.of(
                "bootstrap.servers",
                broker,
                "acks",
                "all",
                "batch.size",
                512 << 10,
                "linger.ms",
                5,
                "send.buffer.bytes",
                -1);
        try (KafkaProducer<byte[], byte[]> producer =
                new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer())) {
            producer.partitionsFor(TOPIC);
            new Thread(() -> consume(broker, Integer.parseInt(ports[1]))).start();
            try (ServerSocket server =
                    new ServerSocket(Integer.parseInt(ports[0]), 50, InetAddress.getLoopbackAddress())) {
                while (true) {
                    produce(server.accept(), producer);
                }
            }
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A record that fails is missing from the output, which is checked.
    private static void produce(Socket socket, KafkaProducer<byte[], byte[]> producer) throws IOException {
        try (BufferedReader lines =
                new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8), 64 << 10)) {
            for (String line; (line = lines.readLine()) != null; ) {
                String result = TextJob.apply(line);
                if (result != null) {
                    producer.send(new ProducerRecord<>(TOPIC, 0, null, result.getBytes(UTF_8)));
                }
            }
        }
    }

    private static void consume(String broker, int sinkPort) {
        Map<String, Object> settings = Map.of(
                "bootstrap.servers",
                broker,
                "auto.offset.reset",
                "earliest",
                "max.poll.records",
                10_000,
                "max.partition.fetch.bytes",
                4 << 20,
                "receive.buffer.bytes",
                -1);
        try (KafkaConsumer<byte[], byte[]> consumer =
                        new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
                Socket sink = new Socket(InetAddress.getLoopbackAddress(), sinkPort)) {
            sink.setTcpNoDelay(true);
            OutputStream out = new BufferedOutputStream(sink.getOutputStream(), 64 << 10);
            consumer.assign(List.of(new TopicPartition(TOPIC, 0)));
            while (true) {
                for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofSeconds(1))) {
                    out.write(record.value());
                }
                out.flush();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
