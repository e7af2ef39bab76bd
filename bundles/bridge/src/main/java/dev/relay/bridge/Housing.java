package dev.relay.bridge;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Decides which home each group of rows has after an edit, so that no HA row is parted from what is stored for it. */
final class Housing {
    private Housing() {}

    /**
     * Returns the homes to run, having stored their rows; an HA home that no group takes has none. Throws {@link ConfigException},
     * having stored nothing, if a row would move.
     */
    static Map<Home, List<Crossing>> assign(
            Collection<List<Crossing>> groups, List<Home> homes, List<Span> running, Path folder) throws IOException {
        List<Home> free = new ArrayList<>(homes);
        Map<List<Crossing>, Home> taken = new LinkedHashMap<>();
        for (List<Crossing> group : groups) {
            Row first = group.get(0).row;
            ToLongFunction<Home> common = home -> home.ha() == first.ha()
                    ? namesOf(group).stream().filter(home.rows()::contains).count()
                    : 0;
            free.stream()
                    .filter(home -> common.applyAsLong(home) > 0)
                    .max(Comparator.comparingLong(common))
                    .ifPresent(home -> taken.put(group, home));
            free.remove(taken.get(group));
            group.forEach(crossing -> refuseMove(crossing.row, taken.get(group), homes));
        }
        Map<Home, List<Crossing>> assigned = new LinkedHashMap<>();
        for (List<Crossing> group : groups) {
            Row.Sharing sharing = group.get(0).row.sharing();
            Home home = taken.computeIfAbsent(
                    group,
                    renamed -> running.stream()
                            .filter(span -> free.contains(span.home())
                                    && span.rows().stream()
                                            .anyMatch(row -> row.sharing().equals(sharing)))
                            .map(Span::home)
                            .findFirst()
                            .orElseGet(() -> Home.fresh(sharing.ha())));
            free.remove(home);
            assigned.put(home.with(namesOf(group), folder), group);
        }
        free.stream().filter(Home::ha).forEach(home -> assigned.put(home, List.of()));
        return assigned;
    }

    private static void refuseMove(Row row, @Nullable Home next, List<Home> homes) {
        List<Home> its = homes.stream()
                .filter(home -> home.ha() && home.rows().contains(row.name()))
                .toList();
        if (row.ha() && !its.isEmpty() && (next == null || !its.contains(next))) {
            throw row.error(
                    "name",
                    "this edit would part " + row.name() + " from its backlog and its subscription, which are those of "
                            + its.get(0).rows()
                            + "; keep their source, its options and max.size alike, and unlike other rows', or give this row a new name");
        }
    }

    private static Set<String> namesOf(List<Crossing> group) {
        return group.stream().map(crossing -> crossing.row.name()).collect(Collectors.toCollection(TreeSet::new));
    }
}
