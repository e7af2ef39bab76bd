package dev.relay.itests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.relay.soak.Checker;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CheckerTest {
    private final Checker checker = new Checker(Map.of("c", 1));

    @ParameterizedTest
    @CsvSource({"1 3, lost", "1 2 2, again", "2 1, reordered", "1 2 -3, untransformed"})
    void findsEachKindOfFault(String rows, String words) {
        Stream.of(rows.split(" ")).map(Long::valueOf).forEach(n -> checker.arrived("c", "s", Math.abs(n), 3 * n));

        assertThat(checker.findings()).anyMatch(finding -> finding.contains(words));
    }

    @Test
    void findsALostTailAndAForgottenAcknowledgement() {
        checker.acknowledged("s", 2);
        checker.arrived("c", "s", 1, 3);
        assertThat(checker.owed()).hasSize(1);
        checker.arrived("c", "s", 2, 6);
        assertThat(checker.owed()).isEmpty();
        assertThat(checker.findings()).isEmpty();

        checker.resumed("s", 1, 2);
        assertThat(checker.findings()).hasSize(1);
    }
}
