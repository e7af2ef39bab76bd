package dev.relay.connector.fix;

import dev.relay.api.feed.Commit;
import dev.relay.api.feed.Session;
import dev.relay.api.format.Codec;
import dev.relay.api.format.Message;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.Date;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import quickfix.MessageStore;

/**
 * Keeps a session's sequence numbers as the feed's position. A message is committed together with the number that follows it, so
 * after a crash the logon asks for exactly what the journal lacks. Nothing that is sent is kept, since it is all of the session
 * itself, which a resend fills with a gap. Thread-safe.
 */
@SuppressWarnings("JavaUtilDate") // QuickFIX/J's interface has it.
final class SequenceStore implements MessageStore {
    private static final byte VERSION = 1;

    private final Session session;
    private final Codec codec;
    private final Consumer<Throwable> onFailure;
    private long createdMillis = System.currentTimeMillis();
    private int nextIn = 1;
    private int nextOut = 1;
    private @Nullable Message arrived;

    SequenceStore(Session session, Codec codec, Consumer<Throwable> onFailure) throws IOException {
        this.session = session;
        this.codec = codec;
        this.onFailure = onFailure;
        byte[] position = session.position();
        if (position != null) {
            ByteBuffer in = ByteBuffer.wrap(position);
            if (in.get() != VERSION) {
                throw new IOException("the stored position is of a later version of the FIX feed");
            }
            createdMillis = in.getLong();
            nextIn = in.getInt();
            nextOut = in.getInt();
        }
    }

    /** Takes the message whose number is about to be passed. */
    synchronized void hold(Message message) {
        arrived = message;
    }

    @Override
    public synchronized void incrNextTargetMsgSeqNum() throws IOException {
        if (arrived != null) {
            session.publish(arrived, codec);
            arrived = null;
        }
        setNextTargetMsgSeqNum(nextIn + 1);
    }

    @Override
    public synchronized void setNextTargetMsgSeqNum(int next) throws IOException {
        nextIn = next;
        store(false);
    }

    @Override
    public synchronized void incrNextSenderMsgSeqNum() throws IOException {
        setNextSenderMsgSeqNum(nextOut + 1);
    }

    /** It waits, since the other side would refuse a number that it has seen before. */
    @Override
    public synchronized void setNextSenderMsgSeqNum(int next) throws IOException {
        nextOut = next;
        store(true);
    }

    @Override
    public synchronized void reset() throws IOException {
        createdMillis = System.currentTimeMillis();
        nextIn = 1;
        setNextSenderMsgSeqNum(1);
    }

    @Override
    public synchronized int getNextSenderMsgSeqNum() {
        return nextOut;
    }

    @Override
    public synchronized int getNextTargetMsgSeqNum() {
        return nextIn;
    }

    @Override
    public synchronized Date getCreationTime() {
        return new Date(createdMillis);
    }

    @Override
    public boolean set(int sequence, String message) {
        return true;
    }

    @Override
    public void get(int first, int last, Collection<String> messages) {}

    @Override
    public void refresh() {}

    /** QuickFIX/J would only log a failure, and go on. */
    private void store(boolean await) throws IOException {
        try {
            Commit commit = session.commit(ByteBuffer.allocate(17)
                    .put(VERSION)
                    .putLong(createdMillis)
                    .putInt(nextIn)
                    .putInt(nextOut)
                    .array());
            if (await) {
                commit.safe().join();
            }
        } catch (RuntimeException e) {
            onFailure.accept(e);
            throw new IOException("the relay takes no more", e);
        }
    }
}
