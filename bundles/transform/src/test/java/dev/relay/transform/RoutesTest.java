package dev.relay.transform;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RoutesTest {
    private final Rules rules = new Rules();

    @ParameterizedTest
    @CsvSource(delimiterString = "->", quoteCharacter = '@', textBlock = """
O|T="Fill"|qty=5000|venue="N" -> [main, risk]
O|T="Fill"|qty="6000"|venue="N" -> [main, risk]
O|T="Fill"|qty=5000|venue="X" -> [main]
O|T="Fill"|qty=4999|venue="N" -> [main]
O|T="Fill"|qty=null|venue="N" -> [main]
O|T="Fill"|venue="N" -> [main]
O|T="Quote"|qty=5000|venue="N" -> [main]
D|T="Fill"|I="1" -> [main, risk]
""")
    void sendsBigFillsToRiskToo(String line, String centers) {
        rules.routes(
                "big;10;O,D;Fill;qty Long nonull,venue String;qty >= 5000 && venue != \"X\";risk,main;BREAK;",
                "rest;99;*;*;;true;main;;");
        assertThat(rules.centersOf(line)).hasToString(centers);
    }

    @Test
    void withNoRoutesEveryCenterGetsEverything() {
        assertThat(rules.centersOf("O|T=\"A\"")).containsExactlyElementsOf(Rules.CENTERS);
    }

    @Test
    void centersAddUpAndEachGetsAnEventOnceAndInOrder() {
        rules.routes("a;0;*;*;;x > 0;main, risk", "b;1;*;*;;x > 1;risk", "c;2;*;*;;x > 2;*");
        assertThat(rules.send("O|T=\"A\"|x=2", "O|T=\"A\"|x=3", "O|T=\"A\"|x=0"))
                .isEqualTo(Map.of(
                        "main",
                        List.of("O|T=\"A\"|x=2", "O|T=\"A\"|x=3"),
                        "risk",
                        List.of("O|T=\"A\"|x=2", "O|T=\"A\"|x=3"),
                        "spare",
                        List.of("O|T=\"A\"|x=3")));
        assertThat(rules.dropped).isEqualTo(1);
    }

    @Test
    void aBlankRouteListWithBreakDrops() {
        assertThat(rules.routes("noise;0;*;Ping;;;;BREAK;", "rest;1;*;*;;;*;;").send("O|T=\"Ping\""))
                .isEmpty();
        assertThat(rules.rule("noise").dropped()).isEqualTo(1);
    }

    @Test
    void messageTypesChoose() {
        rules.routes("o;0;o;A;;;main", "d;0;D,C;*;;;risk", "s;0;S;*;;;spare");
        assertThat(rules.centersOf("O|T=\"A\"")).containsExactly("main");
        assertThat(rules.centersOf("D|T=\"A\"|I=\"1\"")).containsExactly("risk");
        assertThat(rules.centersOf("S|load=1")).containsExactly("spare");
    }

    @Test
    void nonullAloneRequiresTheField() {
        rules.routes("r;0;*;*;px Double nonull;;main");
        assertThat(rules.atMain("O|T=\"A\"|px=1", "O|T=\"A\"|px=null", "O|T=\"A\""))
                .containsExactly("O|T=\"A\"|px=1");
    }

    @Test
    void routesSeeWhatTheTransformsMade() {
        assertThat(rules.dictionary("D { y = x; }")
                        .transforms("t;0;B=A;D;;")
                        .routes("r;0;*;B;;y == 1;risk")
                        .send("O|T=\"A\"|x=1"))
                .isEqualTo(Map.of("risk", List.of("O|T=\"B\"|y=1")));
    }

    @Test
    void aRowAndItsDeleteGoToTheSameShard() {
        rules.routes(
                "a;0;*;*;;shard(I, 3) == 0;main", "b;0;*;*;;shard(I, 3) == 1;risk", "c;0;*;*;;shard(I, 3) == 2;spare");
        for (int id = 0; id < 300; id++) {
            assertThat(rules.centersOf("O|T=\"A\"|I=" + id)).hasSize(1).isEqualTo(rules.centersOf("D|T=\"A\"|I=" + id));
        }
        assertThat(rules.set().report().rules()).allMatch(rule -> rule.matched() > 150);
    }

    @Test
    void aNameThatDiffersOnlyInCaseIsAWarning() {
        rules.routes("r;0;*;*;qty Long;Qty > 1;main").send("O|T=\"A\"|QTY=2");
        assertThat(rules.set().report().warnings()).hasSize(2).allMatch(warning -> warning.contains("letter case"));
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "->", quoteCharacter = '@', textBlock = """
r;0;*;*;;;main,rsik;; -> 1:16: unknown Center "rsik"; did you mean "risk"?
r;0;X;*;;;main;; -> 1:5: unknown message type "X"
r;0;*;B=A;;;main;; -> 1:7: a route cannot rename a type
r;0;*;*;Long qty;;main;; -> 1:9: the field's name comes before its type here: qty Long
""")
    void namesThePlaceOfAnError(String line, String message) {
        assertThatThrownBy(rules.routes(line)::set).hasMessageStartingWith("relay.routes:" + message);
    }
}
