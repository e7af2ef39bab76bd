package dev.relay.itests;

import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Writes the options with which tests reach their brokers. */
final class Logins {
    static final Map<String, String> ANN = Map.of("user", "ann", "password", "hunter22");

    private Logins() {}

    static Map<String, String> withTls(Path keystore) {
        return Map.of(
                "user",
                "ann",
                "password",
                "hunter22",
                "keystore.file",
                keystore.toString(),
                "keystore.password",
                "hunter22");
    }

    /** Returns a feed's section. */
    static String feed(String id, Map<String, String> login, String source, String... options) {
        return "[" + id + "]\n" + source + "\n" + lines("", login, options) + "\n";
    }

    /** Returns a Center's keys. */
    static String center(String name, Map<String, String> login, String address, String... options) {
        return "ami.center." + name + ".addresses=" + address + "\n" + lines("ami.center." + name + ".", login, options)
                + "\n";
    }

    /** Returns what goes in a bridge's options for one of its ends. */
    static String end(String end, Map<String, String> login) {
        return lines(end + ".", login).replace('\n', ' ') + " ";
    }

    private static String lines(String prefix, Map<String, String> login, String... options) {
        return Stream.concat(login.entrySet().stream().map(String::valueOf), Stream.of(options))
                .map(option -> prefix + option)
                .collect(Collectors.joining("\n"));
    }
}
