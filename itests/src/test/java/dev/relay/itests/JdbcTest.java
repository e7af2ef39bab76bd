package dev.relay.itests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.relay.api.datasource.Datasource;
import dev.relay.api.datasource.Operation;
import dev.relay.api.event.BinaryValue;
import dev.relay.api.event.JsonValue;
import dev.relay.api.link.Answer;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JdbcTest extends DatasourceBench {
    private final Datasource h2 =
            Datasource.of("db", "jdbc", "jdbc:h2:mem:" + UUID.randomUUID()).withLogin("sa", "hunter22");

    @Test
    void valuesComeBackAsTheyWereUploaded() throws Exception {
        start("jdbc:h2:mem:");
        center.query(
                h2,
                "create table \"odd \"\"name\" (i int, l bigint, d decimal(40,20), r double, t timestamp(9), z timestamp(9) with time zone, dt date, b varbinary(9), j json, s varchar default 'none')");
        Instant time = Instant.parse("1500-03-31T01:30:00.123456789Z");
        Map<String, Object> full = AskingCenter.row(
                "I",
                1,
                "L",
                Long.MIN_VALUE,
                "D",
                new BigDecimal("12345678901234567890.10000000000000000001"),
                "R",
                0.1,
                "T",
                time,
                "Z",
                time,
                "DT",
                "2024-02-29",
                "B",
                new BinaryValue(new byte[] {0, -1}),
                "J",
                new JsonValue("{\"a\":[1]}"),
                "S",
                "'); drop --");
        Map<String, Object> nulls = new LinkedHashMap<>(full);
        nulls.replaceAll((name, value) -> null);

        assertThat(center.upload(h2, "odd \"name", Stream.of(full, nulls, Map.of("i", 3))))
                .isEqualTo(3);

        assertThat(center.rows(h2, Operation.preview("odd \"name")))
                .startsWith(full, nulls)
                .last()
                .extracting(row -> row.get("S"))
                .isEqualTo("none");
        assertThat(center.query(h2, "select i, i from \"odd \"\"name\" where t = ? and s = ?", time, full.get("S")))
                .containsExactly(Map.of("I", 1, "I_2", 1));
        assertThat(center.rows(h2, Operation.tables()))
                .extracting(row -> row.get("name"))
                .containsExactly("odd \"name");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anUploadWithABadRowOrThatBreaksOffChangesNothing(boolean sqlite) throws Exception {
        start("jdbc:h2:mem: jdbc:sqlite:" + root + "/");
        Datasource db = sqlite ? Datasource.of("db", "jdbc", "jdbc:sqlite:" + root + "/db") : h2;
        center.query(db, "create table t (n int primary key)");

        assertThatThrownBy(() -> center.upload(
                        db, "t", IntStream.rangeClosed(1, 50_000).mapToObj(n -> Map.of("n", n == 2345 ? 7 : n))))
                .hasMessageContaining("nothing was stored, since row 2345 was refused");
        assertThatThrownBy(() -> center.upload(db, "t", Stream.of(Map.of("n", 1), Map.of("m", 2))))
                .hasMessageContainingAll("row 2", "no column \"m\"");
        assertThatThrownBy(() -> center.upload(
                        db, "t", IntStream.rangeClosed(1, 50_000).mapToObj(n -> Map.of("n", n + 1 / (50_000 - n)))))
                .isInstanceOf(ArithmeticException.class);
        assertThat(center.query(db, "select * from t")).isEmpty();
    }

    @Test
    void aResultIsCutAtItsLimitAndSaysSo() throws Exception {
        start("jdbc:h2:mem:");
        String range = "select x from system_range(1, ?)";

        assertThat(center.relay().query(h2, Operation.query(range, 10_001), row -> {}))
                .isEqualTo(new Answer.Rows(List.of("X"), 10_000, true));
        assertThat(center.relay()
                        .query(h2, Operation.query(range, 10_000), row -> {})
                        .cut())
                .isFalse();
        assertThat(center.relay().query(h2, Operation.query(range, 0), row -> {}))
                .isEqualTo(new Answer.Rows(List.of("X"), 0, false));
        assertThatThrownBy(() -> center.rows(
                        h2,
                        Operation.query("select sum(rand()) from system_range(1, 9999999999)")
                                .withTimeout(Duration.ofMillis(200))))
                .hasMessage("db: it did not finish within 200 ms");
    }

    @Test
    void resultsThatNobodyReadsHoldUpNeitherTheStreamNorOtherQueries() throws Exception {
        start("jdbc:h2:mem:");
        Semaphore reading = new Semaphore(0);
        ExecutorService threads = Executors.newCachedThreadPool();
        closeLater(threads::shutdownNow);
        Datasource wide = h2.withOption("pool.size", "12");
        List<Future<Answer.Rows>> results = Stream.generate(() -> threads.submit(() -> center.relay()
                        .query(
                                wide,
                                Operation.query("select space(100) from system_range(1, 10000)"),
                                row -> reading.acquireUninterruptibly())))
                .limit(10)
                .toList();
        await().until(() -> reading.getQueueLength() == 10);

        logIn(relay).publish(1, 20_000);
        center.awaitEvents(20_000);
        assertThat(center.query(wide, "select 1")).hasSize(1);

        reading.release(100_000);
        for (Future<Answer.Rows> result : results) {
            assertThat(result.get().count()).isEqualTo(10_000);
        }
    }

    @Test
    void nothingIsAllowedUntilTheAdminListsIt() throws Exception {
        start("");
        assertRefused(
                Datasource.of("db", "jdbc", "jdbc:h2:mem:a;PASSWORD=hunter22"),
                "select 1",
                "ami.relay.datasource.allowed.urls",
                "PASSWORD=***");
    }

    @Test
    void neitherUrlNorSqlReachesTheHost() throws Exception {
        start("jdbc:h2:mem: jdbc:sqlite:" + root + "/in/");
        Files.createDirectory(root.resolve("in"));
        Path outside = root.resolve("outside");
        for (String sql : List.of(
                "create alias f for 'java.lang.Math.abs(int)'",
                "call file_write('x', '" + outside + "')",
                "call csvwrite('" + outside + "', 'select 1')",
                "script to '" + outside + "'",
                "runscript from '" + outside + "'",
                "create table e(i int) engine \"java.lang.Object\"",
                "alter user relay_guest admin true",
                "create user b password '' admin",
                "execute immediate 'set @a = file_read(''" + outside + "'')'",
                "create linked table l('', 'jdbc:h2:mem:', '', '', 'dual')")) {
            assertRefused(h2, sql, "Admin rights are required");
        }
        assertRefused(
                Datasource.of("db", "jdbc", "jdbc:h2:mem:a;init=call 1"),
                "select 1",
                "may not set the URL parameter \"init\"");

        Datasource sqlite = Datasource.of("db", "jdbc", "jdbc:sqlite:" + root + "/in/db");
        assertRefused(sqlite, "attach '" + outside + "' as o", "too many attached");
        assertRefused(sqlite, "vacuum into '" + outside + "'", "db: ");
        assertRefused(sqlite, "backup to " + outside, "syntax error");
        assertRefused(sqlite, "select load_extension('" + outside + "')", "not authorized");
        assertRefused(Datasource.of("db", "jdbc", sqlite.url() + "?limit_attached=5"), "select 1", "may not set");
        assertRefused(
                Datasource.of("db", "jdbc", "jdbc:sqlite:" + root + "/in/../outside"), "select 1", "may not hold");
        assertThat(outside).doesNotExist();
    }

    @Test
    void oneOperationsSettingsDoNotReachTheNext() throws Exception {
        start("jdbc:h2:mem:");
        center.query(h2, "create schema other; set schema other");
        assertThat(center.query(h2, "select current_schema s")).containsExactly(Map.of("S", "PUBLIC"));
        assertRefused(h2, "create schema other", "already exists");
    }

    @Test
    void sqliteComparesDecimalsAsNumbersAndDropsNothing() throws Exception {
        start("jdbc:sqlite:" + root + "/");
        Datasource db = Datasource.of("db", "jdbc", "jdbc:sqlite:" + root + "/db");
        assertThat(center.query(db, "select 5.0 > ? as larger, ';a' b; -- c", new BigDecimal("1.50")))
                .containsExactly(Map.of("larger", 1L, "b", ";a"));
        assertRefused(db, "select 1; select 2", "one statement at a time");
        assertRefused(db, "select ?", "1 placeholders for 0 parameters");
    }

    @Test
    void aWrongPasswordOrOptionIsNamedAtOnce() throws Exception {
        start("jdbc:h2:mem:");
        center.query(h2, "select 1");

        assertRefused(h2.withLogin("sa", "wrong"), "select 1", "Wrong user name or password");
        assertRefused(h2.withOption("pool.sise", "2"), "select 1", "unknown option; did you mean \"pool.size\"");
    }

    @Test
    void aLookupTableFollowsItsQueryAndKeepsItsRowsWhenThatFails() throws Exception {
        start("jdbc:h2:mem:");
        relay.write(
                        "relay.lookups",
                        "[names]",
                        "url = " + h2.url(),
                        "user = sa",
                        "password = hunter22",
                        "query = select id, name from names",
                        "refresh = 1s")
                .write("main.relay.dictionary", "Named { name = lookup(\"names\", id, \"name\"); }")
                .write("relay.transforms", "name;1;*;Named;;PASSTHROUGH;;");
        relay.awaitProblem("relay.lookups:1: [names]: the table has no rows yet: Table \"NAMES\" not found");
        center.query(h2, "create table names as select 7 id, 'old' name");
        Publisher publisher = logIn(relay);
        awaitName(publisher, "old");

        center.query(h2, "update names set name = 'new'");
        awaitName(publisher, "new");

        center.query(h2, "drop table names");
        relay.awaitProblem("ERROR: the table names keeps its rows of");
        awaitName(publisher, "new");
    }

    private void awaitName(Publisher publisher, String name) {
        await().until(() -> {
            center.stream.clear();
            publisher.ask("O|T=\"A\"|id=7");
            return name.equals(center.awaitEvents(1).get(0).fields().get("name"));
        });
    }
}
