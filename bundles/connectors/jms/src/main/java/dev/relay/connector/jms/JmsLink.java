package dev.relay.connector.jms;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.relay.api.event.EventReader;
import dev.relay.api.event.InvalidEventException;
import dev.relay.api.format.Codec;
import dev.relay.api.format.Header;
import dev.relay.api.format.Message;
import dev.relay.api.link.CenterLink;
import dev.relay.api.link.LinkContext;
import dev.relay.api.link.Position;
import dev.relay.api.link.SequencedBatch;
import dev.relay.api.link.Topics;
import dev.relay.api.plugin.Options;
import jakarta.jms.BytesMessage;
import jakarta.jms.Connection;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import jakarta.jms.MessageFormatException;
import jakarta.jms.MessageProducer;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import javax.naming.NamingException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends each event as a persistent message, and acknowledges at each commit of its transaction. */
final class JmsLink implements CenterLink {
    private static final Logger LOG = LoggerFactory.getLogger(JmsLink.class);
    private static final int FULL = 1000;
    private static final int MAX_DESTINATIONS = 10_000;

    private final LinkContext context;
    private final Options options;
    private final Codec codec;
    private final EventReader event = new EventReader();
    private final Map<String, jakarta.jms.Destination> destinations = new HashMap<>();
    private volatile @Nullable Connection connection;
    private volatile boolean closed;
    private jakarta.jms.@Nullable Session transaction;
    private @Nullable MessageProducer producer;
    private long reached;
    private int uncommitted;

    JmsLink(LinkContext context) {
        this.context = context;
        this.options = context.options();
        this.codec = context.codec();
    }

    @Override
    public @Nullable Position connect() throws IOException, JMSException, NamingException {
        Connection made = Provider.connect(context.address().substring("jms:".length()), options);
        connection = made;
        if (closed) {
            close();
        }
        made.setExceptionListener(context::failed);
        transaction = made.createSession(true, jakarta.jms.Session.SESSION_TRANSACTED);
        producer = transaction.createProducer(null);
        return null;
    }

    @Override
    public void send(SequencedBatch batch) throws JMSException {
        for (event.reset(batch.batch()); event.next(); uncommitted++) {
            try {
                send(codec.encode(event), requireNonNull(transaction));
            } catch (InvalidEventException | InvalidDestinationException | MessageFormatException e) {
                context.refused(batch.first() + event.index(), String.valueOf(e.getMessage()));
            }
        }
        reached = batch.last();
        if (uncommitted >= FULL) {
            flush();
        }
    }

    @Override
    public void flush() throws JMSException {
        if (uncommitted > 0) {
            requireNonNull(transaction).commit();
            uncommitted = 0;
            context.acknowledged(reached);
        }
    }

    @Override
    public void close() {
        closed = true;
        try {
            Connection open = connection;
            if (open != null) {
                open.close();
            }
        } catch (JMSException e) {
            LOG.debug("Cannot close the connection of Center {}", context.centerName());
        }
    }

    /** A delete is a message with a key and no body. */
    private void send(Message message, jakarta.jms.Session session) throws JMSException {
        byte[] payload = message.payload();
        jakarta.jms.Message out;
        if (payload == null) {
            out = session.createMessage();
        } else if (options.flag("bytes") || !Arrays.equals(payload, new String(payload, UTF_8).getBytes(UTF_8))) {
            BytesMessage bytes = session.createBytesMessage();
            bytes.writeBytes(payload);
            out = bytes;
        } else {
            out = session.createTextMessage(new String(payload, UTF_8));
        }
        byte[] key = message.key();
        if (key != null) {
            out.setStringProperty(options.text(Provider.KEY_PROPERTY), new Header(Header.KEY, key).text());
        }
        for (Header header : message.headers()) {
            if (!header.name()
                    .matches("(?!JMS|(?i:null|true|false|not|and|or|between|like|in|is|escape)$)[A-Za-z][\\w$]*")) {
                throw new InvalidEventException("\"" + header.name() + "\" cannot be the name of a JMS property");
            }
            out.setStringProperty(header.name(), header.text());
        }
        String pattern = options.text(options.isSet("queue") ? "queue" : "topic");
        // Providers give wildcards, commas and colons in a name a meaning, which the data must not choose.
        if (!Topics.of(pattern, message).equals(pattern)
                && !message.topic().matches("(" + Provider.QUEUE + ")?[\\w.-]+")) {
            throw new InvalidEventException("\"" + message.topic() + "\" cannot be part of a destination's name");
        }
        requireNonNull(producer).send(destination(Topics.of(pattern, message), session), out);
    }

    /** Making one may mean asking the broker. */
    private jakarta.jms.Destination destination(String name, jakarta.jms.Session session) throws JMSException {
        jakarta.jms.Destination known = destinations.get(name);
        if (known == null) {
            known = options.isSet("queue") || name.startsWith(Provider.QUEUE)
                    ? session.createQueue(name.replaceFirst("^" + Provider.QUEUE, ""))
                    : session.createTopic(name);
            if (destinations.size() == MAX_DESTINATIONS) {
                destinations.clear();
            }
            destinations.put(name, known);
        }
        return known;
    }
}
