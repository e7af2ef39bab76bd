package dev.relay.transform;

import static org.assertj.core.api.Assertions.assertThat;

import dev.relay.api.event.Batch;
import dev.relay.api.event.Event;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ReferencePropertyTest {
    @Test
    void theEngineAgreesWithAPlainEvaluator() {
        Random random = new Random(20_240_309);
        Map<String, Integer> seen = new TreeMap<>();
        for (int round = 0; round < 5000; round++) {
            Formula formula = Formula.random(random, 1 + random.nextInt(4));
            List<Event> rows =
                    IntStream.range(0, 12).mapToObj(i -> row(random, i)).toList();
            Rules assigning = new Rules().mapping("r = " + formula + ";");
            List<Event> assigned = assigning.atMain(Batch.of("me", rows));
            List<Event> routed =
                    new Rules().routes("r;0;*;*;;" + formula + ";main").atMain(Batch.of("me", rows));

            int errors = 0;
            for (int i = 0; i < rows.size(); i++) {
                Formula.Result expected = formula.evaluate(rows.get(i).fields());
                String what = formula + " on " + rows.get(i).fields();
                assertThat(assigned.get(i).fields())
                        .as(what)
                        .isEqualTo(expected.absent() ? Map.of() : Collections.singletonMap("r", expected.value()));
                assertThat(routed.contains(rows.get(i))).as(what).isEqualTo(Boolean.TRUE.equals(expected.value()));
                errors += expected.failed() && !expected.absent() ? 1 : 0;
                seen.merge(
                        expected.absent()
                                ? "absent"
                                : expected.failed()
                                        ? "failed"
                                        : expected.value() == null
                                                ? "null"
                                                : expected.value().getClass().getSimpleName(),
                        1,
                        Integer::sum);
            }
            assertThat(assigning.rule("t").errors()).as(formula.toString()).isEqualTo(errors);
        }

        assertThat(seen)
                .containsOnlyKeys(
                        "absent", "failed", "null", "Boolean", "Integer", "Long", "Double", "BigDecimal", "String");
        assertThat(seen.values()).allMatch(count -> count > 500);
    }

    private static Event row(Random random, int id) {
        Event row = Event.upsert("Row", Integer.toString(id));
        for (String field : Formula.FIELDS) {
            row = random.nextInt(5) == 0 ? row : row.with(field, Formula.anyValue(random));
        }
        return row;
    }
}
