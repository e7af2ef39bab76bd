package dev.relay.api.feed;

import java.util.List;
import java.util.stream.Stream;

/**
 * What a bridge wants of a broker. It checks every message itself, so a feed may bring more than this.
 *
 * @param address as the admin wrote it, with its scheme
 * @param name for whatever the broker keeps: letters and digits, unique to this subscription, and the same after a restart
 * @param durable whether the broker is to keep messages while the relay is away
 */
public record Subscription(String address, String name, boolean durable, List<Topic> topics) {
    /**
     * One topic, or several.
     *
     * @param name a name, or a regular expression that starts with {@code ^}
     * @param filter a content filter that a message must pass; empty if there is none
     */
    public record Topic(String name, String filter) {
        public boolean isPattern() {
            return name.startsWith("^");
        }

        /** Returns what the name of every such topic starts with. */
        public String prefix() {
            if (!isPattern()) {
                return name;
            }
            StringBuilder prefix = new StringBuilder();
            for (int at = 1; at < name.length() && !hasAlternatives(); at++) {
                boolean escaped = name.charAt(at) == '\\' && at + 1 < name.length();
                char next = name.charAt(escaped ? ++at : at);
                boolean literal = escaped ? !Character.isLetterOrDigit(next) : "\\^$.|?*+()[]{}".indexOf(next) < 0;
                if (!literal || (at + 1 < name.length() && "?*{".indexOf(name.charAt(at + 1)) >= 0)) {
                    break;
                }
                prefix.append(next);
            }
            return prefix.toString();
        }

        /** Only a bar outside all groups offers another start. Classes and quotes may hide a bracket. */
        private boolean hasAlternatives() {
            String rest = name.replaceAll("\\\\Q.*?\\\\E|\\\\.", "").replaceAll("\\[\\^?]?[^]]*]", "");
            int depth = 0;
            for (int at = 0; at < rest.length(); at++) {
                depth += rest.charAt(at) == '(' ? 1 : rest.charAt(at) == ')' ? -1 : 0;
                if (rest.charAt(at) == '|' && depth <= 0) {
                    return true;
                }
            }
            return false;
        }
    }

    /**
     * Returns the topics for a broker whose names have levels, and a wildcard for all the last ones. No two overlap, since a
     * broker may send a message once for each that it matches.
     *
     * @param special the characters that cannot be part of a name in the feed's options
     */
    public List<String> withWildcards(char separator, String wildcard, String special) {
        List<String> stems = topics.stream()
                .filter(Topic::isPattern)
                .map(Topic::prefix)
                .map(prefix -> prefix.substring(0, prefix.lastIndexOf(separator) + 1))
                .distinct()
                .toList();
        List<String> names = topics.stream()
                .filter(topic -> !topic.isPattern())
                .map(Topic::name)
                .distinct()
                .toList();
        for (String name : Stream.concat(stems.stream(), names.stream()).toList()) {
            if (name.chars().anyMatch(character -> special.indexOf(character) >= 0)) {
                throw new IllegalArgumentException("the topic \"" + name + "\" has one of " + special
                        + "; for several topics, write a regular expression that starts with ^");
            }
        }
        return Stream.concat(
                        stems.stream()
                                .filter(stem -> stems.stream()
                                        .noneMatch(other -> !other.equals(stem) && stem.startsWith(other)))
                                .map(stem -> stem + wildcard),
                        names.stream().filter(name -> stems.stream().noneMatch(name::startsWith)))
                .toList();
    }
}
