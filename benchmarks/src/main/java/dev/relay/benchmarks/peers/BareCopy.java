package dev.relay.benchmarks.peers;

import java.io.FileOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;

/** No relay at all: it passes bytes on, with or without a sync of each read, and so shows what the machine itself allows. */
public final class BareCopy {
    private BareCopy() {}

    /** Takes its port, the sink's, and 1 to sync. */
    public static void main(String[] ports) throws IOException {
        byte[] buffer = new byte[256 << 10];
        try (ServerSocket server = new ServerSocket(Integer.parseInt(ports[0]), 50, InetAddress.getLoopbackAddress());
                Socket sink = new Socket(InetAddress.getLoopbackAddress(), Integer.parseInt(ports[1]));
                FileOutputStream file = new FileOutputStream("copy")) {
            sink.setTcpNoDelay(true);
            while (true) {
                try (Socket source = server.accept()) {
                    for (int count; (count = source.getInputStream().read(buffer)) > 0; ) {
                        if (ports[2].equals("1")) {
                            file.write(buffer, 0, count);
                            file.getFD().sync();
                        }
                        sink.getOutputStream().write(buffer, 0, count);
                    }
                }
            }
        }
    }
}
