package dev.relay.connector.socket;

import dev.relay.api.feed.AmiRelayIn;
import dev.relay.api.feed.FeedHandler;
import dev.relay.protocol.net.Endpoint;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.group.ChannelGroup;
import io.netty.channel.group.DefaultChannelGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.net.InetAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Listens on the port. */
final class SocketFeed implements FeedHandler {
    private static final Logger LOG = LoggerFactory.getLogger(SocketFeed.class);

    private final SocketSettings settings;
    private final EventLoopGroup acceptor = group("accept", 1);
    /** Half of the cores are left to the journal and the links. */
    private final EventLoopGroup workers =
            group("io", Math.max(1, Runtime.getRuntime().availableProcessors() / 2));

    private final ChannelGroup connections = new DefaultChannelGroup(acceptor.next());
    private final List<Channel> listeners = new CopyOnWriteArrayList<>();
    private volatile @Nullable Admission admission;

    SocketFeed(SocketSettings settings) {
        this.settings = settings;
    }

    @Override
    public void start(AmiRelayIn in) throws IOException, InterruptedException {
        admission = new Admission(in, settings, connections);
        ServerBootstrap bootstrap = new ServerBootstrap()
                .group(acceptor, workers)
                .channel(NioServerSocketChannel.class)
                .option(ChannelOption.SO_REUSEADDR, true)
                .childOption(ChannelOption.TCP_NODELAY, true)
                // Netty's default allocator frees and zeroes large buffers again and again.
                .childOption(ChannelOption.ALLOCATOR, PooledByteBufAllocator.DEFAULT)
                .childOption(ChannelOption.SO_KEEPALIVE, true)
                .childOption(ChannelOption.AUTO_READ, false)
                // A client that has stopped sending may still read, and one that has gone may have left lines to read.
                .childOption(ChannelOption.ALLOW_HALF_CLOSURE, true)
                .childOption(ChannelOption.AUTO_CLOSE, false)
                .childHandler(admission);
        for (InetAddress address : settings.bindAddresses()) {
            Endpoint endpoint = new Endpoint(address.getHostAddress(), settings.port());
            ChannelFuture bound = bootstrap.bind(address, settings.port()).await();
            if (!bound.isSuccess()) {
                throw new IOException(
                        "cannot listen on " + endpoint + ": " + bound.cause().getMessage());
            }
            listeners.add(bound.channel());
            LOG.info("Listening for realtime lines on {}{}", endpoint, settings.tls() == null ? "" : ", with TLS");
        }
    }

    @Override
    public void stop() {
        listeners.forEach(listener -> listener.close().awaitUninterruptibly(1, TimeUnit.SECONDS));
        connections.forEach(channel -> channel.pipeline().fireUserEventTriggered(PublisherChannel.FEED_STOPPING));
        connections.newCloseFuture().awaitUninterruptibly(2, TimeUnit.SECONDS);
        if (admission != null) {
            admission.close();
        }
        for (EventLoopGroup group : List.of(workers, acceptor)) {
            group.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly(1, TimeUnit.SECONDS);
        }
    }

    private static EventLoopGroup group(String role, int threads) {
        return new MultiThreadIoEventLoopGroup(
                threads, new DefaultThreadFactory("relay-socket-" + role, true), NioIoHandler.newFactory());
    }
}
