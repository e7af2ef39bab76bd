package dev.relay.connector.mqtt;

import dev.relay.api.format.Message;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** One connection, in either version of the protocol. All messages go at quality of service 1. */
interface Client {
    /** A message that has come. The broker sends it again unless it is acknowledged. */
    record Arrival(Message message, int id, int qos) {}

    /** Hears from the client's own threads. */
    interface Listener {
        /** While it blocks, nothing more is read. */
        void arrived(Arrival arrival) throws InterruptedException;

        void lost(IOException cause);
    }

    /** A message that is on its way. */
    interface Receipt {
        /** Waits for the broker, and returns why it refused the message; null if it took it. */
        @Nullable
        String await() throws IOException;
    }

    /**
     * Connects, and returns whether the broker had a session for it.
     *
     * @param durable whether the broker is to keep subscriptions and messages while it is away
     */
    boolean connect(boolean durable) throws IOException;

    void subscribe(String filter) throws IOException;

    void unsubscribe(String filter) throws IOException;

    void acknowledge(Arrival arrival) throws IOException;

    /** Returns null, having sent nothing, while as many are on their way as the broker allows. */
    @Nullable
    Receipt publish(String topic, Message message, boolean retain) throws IOException;

    void close();
}
