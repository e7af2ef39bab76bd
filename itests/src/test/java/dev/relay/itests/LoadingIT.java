package dev.relay.itests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.relay.harness.Distribution;
import java.io.OutputStream;
import java.nio.file.Files;
import org.dhatim.fastexcel.Workbook;
import org.dhatim.fastexcel.Worksheet;
import org.junit.jupiter.api.Test;

class LoadingIT extends PackagedTest {
    @Test
    void aWorkbookIsLoadedFollowedAndLookedUpAndTheLogRebuildsItsTable() throws Exception {
        Distribution relay = unpack("relay");
        try (OutputStream out = Files.newOutputStream(relay.home().resolve("import/px.xlsx"));
                Workbook book = new Workbook(out, "test", "1.0")) {
            Worksheet sheet = book.newWorksheet("Prices");
            sheet.value(0, 0, "sym");
            sheet.value(0, 1, "px");
            sheet.value(1, 0, "IBM");
            sheet.value(1, 1, 101.5);
        }
        Files.writeString(relay.home().resolve("etc/relay.lookups"), "[px]\nfile = import/px.xlsx\n");
        String table = "[{\"I\":\"IBM\",\"sym\":\"IBM\",\"px\":101.5}]";

        awaitShell(relay.start(), "relay:loadfile --dry-run px.xlsx", "Sheet: Prices");
        assertThat(relay.shell("relay:loadfile --type Px --id sym import/px.xlsx", "relay:lookups"))
                .contains("1 rows published", "sym, px");
        assertThat(Files.readString(relay.home().resolve("log/changes.log"))).containsOnlyOnce("relay:loadfile");
        assertThat(relay.shell("relay:plugins")).containsPattern("audit .*IN_USE");
        relay.shell(
                "feature:install relay-file",
                "relay:feed-add px file path=import/px.xlsx format=csv id.field=sym type=Followed");
        awaitShell(relay, "center:select --json Px", table);
        awaitShell(relay, "center:select --json Followed", table);

        assertThat(relay.shell(
                        "bundle:restart dev.relay.center",
                        "bundle:restart dev.relay.audit",
                        "center:select --json Px",
                        "relay:replay --max-per-second 1 log/AmiMessages.log"))
                .contains("[]", "/s", "left", "2 rows published");
        awaitShell(relay, "center:select --json Px", table);
    }
}
