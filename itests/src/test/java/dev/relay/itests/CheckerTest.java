package dev.relay.itests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.relay.soak.Checker;
import dev.relay.soak.Row;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CheckerTest {
    private final Checker checker = new Checker(Map.of("c", 1));

    @ParameterizedTest
    @CsvSource({"1 3, lost", "1 2 2, again", "2 1, reordered"})
    void findsEachKindOfFault(String rows, String words) {
        Stream.of(rows.split(" ")).map(Long::valueOf).forEach(n -> checker.arrived("c", Row.of("s", n, 0)));

        assertThat(checker.findings()).anyMatch(finding -> finding.contains(words));
    }

    @Test
    void findsEachWrongValue() {
        checker.arrived("c", new Row("s", 1, 0, 0, "x", 1 / 7.0));
        checker.arrived("c", new Row("s", 2, 6, 0, "x", 2 / 7.0));
        checker.arrived("c", new Row("s", 3, 9, 0, "xxx", 0.43));
        checker.arrived("c", new Row("s", 4, 12, 0, "xxxx", 4 / 7.0));

        assertThat(checker.findings()).hasSize(3).allMatch(finding -> finding.contains("untransformed or altered"));
    }

    @Test
    void findsASilentSourceAndRulesThatWereNotReloaded() {
        checker.arrived("c", Row.of("fresh", 1, 2));
        checker.arrived("c", Row.of("stale", 1, 1));

        assertThat(checker.stale(List.of("fresh", "stale", "silent"), 2))
                .containsExactly(
                        "c has had no row of stale under the last rules",
                        "c has had no row of silent under the last rules");
    }

    @Test
    void findsALostTailAndAForgottenAcknowledgement() {
        checker.acknowledged("s", 2);
        checker.arrived("c", Row.of("s", 1, 0));
        assertThat(checker.owed()).hasSize(1);
        checker.arrived("c", Row.of("s", 2, 0));
        assertThat(checker.owed()).isEmpty();
        assertThat(checker.findings()).isEmpty();

        checker.resumed("s", 1, 2);
        assertThat(checker.findings()).hasSize(1);
    }
}
