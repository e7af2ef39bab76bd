package dev.relay.protocol.center;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.relay.api.event.Batch;
import dev.relay.api.event.BinaryValue;
import dev.relay.api.link.Position;
import dev.relay.api.link.SequencedBatch;
import dev.relay.protocol.RandomEvents;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigInteger;
import java.net.ProtocolException;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class FramePropertyTest {
    @Test
    void messagesSurviveAnySplitAndAnyTimeout() throws IOException {
        Random random = new Random(8);
        for (int i = 0; i < 500; i++) {
            List<Message> messages = messages(random);
            FrameReader reader = new FrameReader(trickle(encode(messages), random));
            reader.allowBatches();
            for (Message sent : messages) {
                assertThat(comparable(readPatiently(reader))).isEqualTo(comparable(sent));
            }
        }
    }

    @Test
    void mangledBytesGiveAnErrorAndNeverAWrongMessage() throws IOException {
        Random random = new Random(9);
        for (int i = 0; i < 3000; i++) {
            List<Message> messages = messages(random);
            FrameReader reader =
                    new FrameReader(new ByteArrayInputStream(RandomEvents.mangle(encode(messages), random)));
            List<Object> read = new ArrayList<>();
            assertThatThrownBy(() -> {
                        while (true) {
                            read.add(comparable(reader.read()));
                        }
                    })
                    .isInstanceOfAny(ProtocolException.class, EOFException.class);
            assertThat(read)
                    .isEqualTo(messages.stream()
                            .limit(read.size())
                            .map(FramePropertyTest::comparable)
                            .toList());
        }
    }

    @Test
    void aMangledBodyUnderAGoodChecksumIsReadOrRefused() throws IOException {
        Random random = new Random(10);
        int refused = 0;
        for (int i = 0; i < 5000; i++) {
            List<Message> messages = messages(random);
            byte[] frame = encode(List.of(messages.get(random.nextInt(messages.size()))));
            byte[] body = RandomEvents.mangle(Arrays.copyOfRange(frame, 4, frame.length - 4), random);
            ByteBuffer forged =
                    ByteBuffer.allocate(body.length + 8).putInt(body.length + 4).put(body);
            forged.putInt(Frames.checksum(forged.array(), 0, body.length + 4));
            try {
                assertThat(new FrameReader(new ByteArrayInputStream(forged.array())).read())
                        .isNotNull();
            } catch (ProtocolException | EOFException e) {
                refused++;
            }
        }
        assertThat(refused).isGreaterThan(1000);
    }

    @Test
    void aLargeFrameIsRefusedBeforeTheHandshake() {
        FrameReader reader = new FrameReader(new ByteArrayInputStream(new byte[] {0, 16, 0, 0}));

        assertThatThrownBy(reader::read).isInstanceOf(ProtocolException.class).hasMessageContaining("1048576 bytes");
    }

    private static List<Message> messages(Random random) {
        Batch batch = Batch.of("me", RandomEvents.events(random));
        long first = 1L + random.nextInt(1000);
        BinaryValue bytes = new BinaryValue(new BigInteger(128, random).toByteArray());
        List<Message> messages = new ArrayList<>(List.of(
                new Message.Hello(1, 2, "relé", "risk", new UUID(random.nextLong(), 1), 15_000, bytes),
                new Message.Challenge(1, bytes),
                new Message.Proof(bytes),
                new Message.Welcome(bytes, random.nextBoolean() ? null : new Position(random.nextLong(), first), 3),
                new Message.Start(first, random.nextBoolean()),
                new Message.Data(new SequencedBatch(random.nextLong(), first, first + batch.size(), 17, batch)),
                new Message.Missing(first, first + 9),
                new Message.Ack(random.nextLong()),
                new Message.Refuse(first, "no"),
                new Message.Ping(),
                new Message.Pong(),
                new Message.Bye("bye")));
        Collections.shuffle(messages, random);
        return messages;
    }

    private static byte[] encode(List<Message> messages) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        FrameWriter writer = new FrameWriter(out);
        for (Message message : messages) {
            writer.write(message);
        }
        writer.flush();
        return out.toByteArray();
    }

    private static Object comparable(Message message) {
        return message instanceof Message.Data data
                ? List.of(
                        data.batch().position(),
                        data.batch().first(),
                        data.batch().timeMillis(),
                        data.batch().batch().events())
                : message;
    }

    private static Message readPatiently(FrameReader reader) throws IOException {
        while (true) {
            try {
                return reader.read();
            } catch (SocketTimeoutException e) {
                Thread.onSpinWait();
            }
        }
    }

    private static InputStream trickle(byte[] bytes, Random random) {
        return new java.io.FilterInputStream(new ByteArrayInputStream(bytes)) {
            @Override
            public int read(byte[] into, int offset, int length) throws IOException {
                if (random.nextInt(10) == 0) {
                    throw new SocketTimeoutException();
                }
                return super.read(into, offset, Math.min(length, 1 + random.nextInt(40)));
            }
        };
    }
}
