package dev.relay.benchmarks.peers;

import org.jspecify.annotations.Nullable;

/** The job as a careful programmer would write it in plain Java: one pass, no map, and only the two numbers that it needs. */
final class TextJob {
    private TextJob() {}

    /** Returns the line that comes out, with its end; null if it is dropped. */
    static @Nullable String apply(String line) {
        StringBuilder out = new StringBuilder(line.length() + 40).append(line.charAt(0));
        double px = 0;
        int qty = 0;
        for (int start = 2, end; start < line.length(); start = end + 1) {
            int equals = line.indexOf('=', start);
            end = line.indexOf('|', line.charAt(equals + 1) == '"' ? line.indexOf('"', equals + 2) : equals);
            end = end < 0 ? line.length() : end;
            String name = line.substring(start, equals);
            String value = line.substring(equals + 1, end);
            switch (name) {
                case "px" -> px = Double.parseDouble(value);
                case "qty" -> qty = Integer.parseInt(value);
                case "sym" -> name = "symbol";
                default -> {}
            }
            out.append('|').append(name).append('=').append(value);
        }
        return qty < 200
                ? null
                : out.append("|value=").append(px * qty).append("D\n").toString();
    }
}
