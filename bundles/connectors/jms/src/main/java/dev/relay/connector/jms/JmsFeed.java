package dev.relay.connector.jms;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.relay.api.feed.AmiRelayIn;
import dev.relay.api.feed.FeedHandler;
import dev.relay.api.feed.Session;
import dev.relay.api.format.Codec;
import dev.relay.api.format.Header;
import dev.relay.api.format.Message;
import dev.relay.api.plugin.Options;
import jakarta.jms.BytesMessage;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.MessageConsumer;
import jakarta.jms.ObjectMessage;
import jakarta.jms.StreamMessage;
import jakarta.jms.TextMessage;
import jakarta.jms.Topic;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import javax.naming.NamingException;
import org.jspecify.annotations.Nullable;

/** Receives in a transaction, which it commits once the events are safe. */
final class JmsFeed implements FeedHandler {
    private static final int MAX_MESSAGES = 1000;
    private static final int MAX_BYTES = 8 << 20;

    private record Open(
            jakarta.jms.Session transaction, Map<String, MessageConsumer> consumers, Session session, Codec codec) {}

    private final Options options;

    private @Nullable Connection connection;
    private @Nullable Open open;

    JmsFeed(Options options) {
        this.options = options;
    }

    @Override
    public void start(AmiRelayIn in) throws IOException, JMSException, NamingException {
        connection = Provider.connect(options.text("url"), options);
        if (options.isSet("subscription")) {
            connection.setClientID(options.text("subscription"));
        }
        connection.setExceptionListener(in::fail);
        jakarta.jms.Session transaction = connection.createSession(true, jakarta.jms.Session.SESSION_TRANSACTED);
        String selector = options.isSet("selector") ? options.text("selector") : null;
        Map<String, MessageConsumer> consumers = new LinkedHashMap<>();
        for (String name : names("queue")) {
            consumers.put(
                    name,
                    transaction.createConsumer(
                            transaction.createQueue(name.replaceFirst("^" + Provider.QUEUE, "")), selector));
        }
        for (String name : names("topic")) {
            Topic topic = transaction.createTopic(name);
            consumers.put(
                    name,
                    options.flag("durable")
                            ? transaction.createDurableSubscriber(
                                    topic, options.text("subscription") + "-" + name, selector, false)
                            : transaction.createConsumer(topic, selector));
        }
        open = new Open(
                transaction,
                consumers,
                in.open(options.text("login"), consumers.keySet().iterator().next()),
                in.codec());
        connection.start();
    }

    @Override
    public Duration poll() throws JMSException, InterruptedException, ExecutionException {
        Open from = requireNonNull(open);
        int count = 0;
        for (Map.Entry<String, MessageConsumer> source : from.consumers().entrySet()) {
            for (jakarta.jms.Message next =
                            source.getValue().receive(from.consumers().size() == 1 ? 200 : 2);
                    next != null; ) {
                take(source.getKey(), next, from);
                next = ++count >= MAX_MESSAGES || from.session().isFull()
                        ? null
                        : source.getValue().receiveNoWait();
            }
        }
        if (count > 0) {
            from.session().commit().safe().get();
            from.transaction().commit();
        }
        return Duration.ZERO;
    }

    @Override
    public void stop() throws JMSException {
        if (connection != null) {
            connection.close();
        }
    }

    /** An object message is never opened, since that would run the code of whatever class it names. */
    private void take(String source, jakarta.jms.Message message, Open into) throws JMSException {
        byte[] payload = null;
        String refusal = null;
        if (message instanceof TextMessage text) {
            payload = text.getText() == null ? null : text.getText().getBytes(UTF_8);
        } else if (message instanceof BytesMessage bytes) {
            refusal = bytes.getBodyLength() > MAX_BYTES ? "is larger than " + MAX_BYTES + " bytes" : null;
            payload = new byte[refusal == null ? (int) bytes.getBodyLength() : 0];
            bytes.readBytes(payload);
        } else if (message instanceof ObjectMessage
                || message instanceof MapMessage
                || message instanceof StreamMessage) {
            refusal = "holds neither text nor bytes";
        }
        if (refusal != null) {
            into.session().rejectFragment("the message " + message.getJMSMessageID() + " " + refusal, new byte[0]);
            return;
        }
        String keyProperty = options.text(Provider.KEY_PROPERTY);
        String key = message.getStringProperty(keyProperty);
        List<Header> headers = new ArrayList<>();
        for (Object property : Collections.list((Enumeration<?>) message.getPropertyNames())) {
            String name = property.toString();
            if (!name.equals(keyProperty) && !name.startsWith("JMS") && !name.startsWith("_")) {
                headers.add(Header.of(name, requireNonNullElse(message.getStringProperty(name), "")));
            }
        }
        into.session()
                .publish(new Message(source, key == null ? null : key.getBytes(UTF_8), payload, headers), into.codec());
    }

    private List<String> names(String option) {
        return options.isSet(option)
                ? Stream.of(options.text(option).split(",")).map(String::strip).toList()
                : List.of();
    }
}
