package dev.relay.formats.table;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TableFileTest {
    private static final String CLEAN = "name,qty,px\nZoë,1200,1.5\nBo,3,2.25\n";

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "\uFEFF\"name\",qty,px\r\nZoë,1200,1.5\r\nBo,3,2.25",
                "name;qty;px\nZoë;1.200;1,5\nBo;3;2,25\n",
                "name\tqty\tpx\nZoë\t1200\t1.5\nBo\t3\t2.25\n",
                "name|qty|px\nZoë|1200|1.5\nBo|3|2.25\n",
                "Prices for March\n\n name , qty , px \nZoë,\"1,200\",1.5\n,,\nBo,3,2.25\n\n",
                "sep=;\nname;qty;px\nZoë;1200;1.5\nBo;3;2.25\n"
            })
    void readsAFileAsPeopleSaveIt(String text) throws IOException {
        assertThat(rows(text.getBytes(UTF_8)))
                .isEqualTo(rows(CLEAN.getBytes(UTF_8)))
                .hasSize(3);
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-16", "x-UTF-16LE-BOM", "windows-1252"})
    void findsTheEncoding(String charset) throws IOException {
        assertThat(rows(CLEAN.getBytes(Charset.forName(charset))).get(1)).startsWith("Zoë", 1200L);
    }

    @Test
    void codesStayText() throws IOException {
        assertThat(rows("zip,id\n01234,123456789012345678901\n99999,2\n".getBytes(UTF_8))
                        .get(1)
                        .get(0))
                .isEqualTo("01234");
    }

    @Test
    void keepsALineBreakInQuotes() throws IOException {
        assertThat(rows("a,b\n\"x\ny\",\"q\"\"\"\n".getBytes(UTF_8)).get(1)).containsExactly("x\ny", "q\"");
    }

    @Test
    void namesTheLineOfAQuoteThatIsLeftOpen() {
        assertThatThrownBy(() -> rows("a,b\n1,2\n3,\"open\n5,6\n".getBytes(UTF_8)))
                .isInstanceOf(TableException.class)
                .hasMessageContaining("line 3");
    }

    @Test
    void namesTheLineOfARowThatDoesNotFit() {
        assertThatThrownBy(() -> rows("a,b\n1,2\n3,4\n5,6,7\n".getBytes(UTF_8)))
                .hasMessageContaining("line 4: the row has 3 cells");
    }

    /** Returns the column names, and then the rows. */
    private List<List<Object>> rows(byte[] bytes) throws IOException {
        TableFile table = TableFile.inspect(Files.write(folder.resolve("t.csv"), bytes), TableOptions.DETECT);
        List<List<Object>> all = new ArrayList<>(
                List.of(table.columns().stream().<Object>map(Column::name).toList()));
        try (TableRows rows = table.open()) {
            while (rows.next()) {
                List<Object> row = new ArrayList<>();
                for (int column = 0; column < table.columns().size(); column++) {
                    row.add(rows.value(column));
                }
                all.add(row);
            }
        }
        return all;
    }
}
