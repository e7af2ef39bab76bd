package dev.relay.itests;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.relay.api.datasource.Datasource;
import dev.relay.api.datasource.Operation;
import dev.relay.api.event.JsonValue;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class FileAndRestTest extends DatasourceBench {
    private final List<String> requests = new CopyOnWriteArrayList<>();

    @Test
    void filesAreTables() throws Exception {
        start("file:", "ami.relay.datasource.file.writable=true");
        Path folder = Files.createDirectories(relay.home.resolve("import/books"));
        Files.writeString(folder.resolve("a.csv"), "id;px\n1;1,50\n2;2,25\n");
        Datasource files = Datasource.of("f", "file", "file:books");
        Map<String, Object> awkward = AskingCenter.row(
                "s", "=1+1\n", "none", null, "d", new BigDecimal("0.10000000000000000001"), "j", new JsonValue("[1]"));

        center.upload(files, "b.jsonl", Stream.of(awkward));

        assertThat(center.rows(files, Operation.tables()))
                .extracting(row -> row.get("name"))
                .containsExactly("a.csv", "b.jsonl");
        assertThat(center.query(files, "a.csv where px = ?", new BigDecimal("2.250")))
                .containsExactly(Map.of("id", 2L, "px", 2.25));
        assertThat(center.rows(files, Operation.preview("b.jsonl"))).containsExactly(awkward);
        assertThatThrownBy(() -> center.upload(files, "b.jsonl", Stream.of(awkward)))
                .hasMessageContaining("exists already");
    }

    @Test
    void nothingOutsideTheRootIsReadAndNothingIsWrittenByDefault() throws Exception {
        start("file:");
        Path folder = Files.createDirectories(relay.home.resolve("import"));
        Path outside = Files.writeString(relay.home.resolve("secret.csv"), "a\n1\n");
        Files.createSymbolicLink(folder.resolve("link.csv"), outside);
        Datasource files = Datasource.of("f", "file", "file:");

        for (String name : List.of("../secret.csv", outside.toString(), "link.csv")) {
            assertRefused(files, name, "there is no");
        }
        assertRefused(Datasource.of("f", "file", "file:" + relay.home), "secret.csv", "there is no");
        assertThatThrownBy(() -> center.upload(files, "b.jsonl", Stream.of()))
                .hasMessageContaining("ami.relay.datasource.file.writable");
    }

    @Test
    void aServiceIsQueriedWithBoundParametersAndTakesAnUpload() throws Exception {
        String url = serve();
        start(url + "/api/");
        Datasource service = Datasource.of("s", "rest", url + "/api/")
                .withOption("token", "hunter22")
                .withOption("rows", "/data");

        assertThat(center.query(service, "rows/{}?q={}", "a/b", "x&y z"))
                .containsExactly(Map.of("n", 1L, "tags", new JsonValue("[1.50]")), AskingCenter.row("m", null));
        assertThat(center.upload(service, "rows", Stream.of(Map.of("n", 1), Map.of("n", "2"))))
                .isEqualTo(2);

        assertThat(requests)
                .containsExactly(
                        "/api/rows/a%2Fb?q=x%26y%20z Bearer hunter22 ",
                        "/api/rows Bearer hunter22 [{\"n\":1},{\"n\":\"2\"}]");
        assertRefused(service, "fail", "the server answered 403 bad token Bearer ***");
        assertRefused(service.withOption("rows", "/none"), "rows", "no array or object at /none");
        assertThatThrownBy(() -> center.rows(service, Operation.query("stall").withTimeout(Duration.ofMillis(300))))
                .hasMessage("s: it did not finish within 300 ms");
    }

    @Test
    void aRedirectIsCheckedLikeAnyUrlAndTakesNoCredentialsElsewhere() throws Exception {
        String url = serve();
        String other = serve();
        start(url + "/api " + other + "/api");
        Datasource service = Datasource.of("s", "rest", url + "/api").withLogin("ann", "hunter22");

        assertRefused(service, "go?/admin", "ami.relay.datasource.allowed.urls");
        assertRefused(service, "go?/api/%2e%2e/admin", "may not hold");
        assertRefused(service, "%2E%2E/admin", "may not hold");
        assertThat(requests).allMatch(request -> request.startsWith("/api/go?"));
        assertThat(center.query(service, "go?" + other + "/api/rows")).hasSize(1);
        assertThat(requests).endsWith("/api/rows null ");
    }

    private String serve() throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getByName("127.0.0.1"), 0), 0);
        server.createContext("/", this::answer);
        server.start();
        closeLater(() -> server.stop(0));
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    private void answer(HttpExchange exchange) throws IOException {
        URI uri = exchange.getRequestURI();
        String authorization = exchange.getRequestHeaders().getFirst("Authorization");
        requests.add(uri + " " + authorization + " "
                + new String(exchange.getRequestBody().readAllBytes(), UTF_8));
        boolean redirects = uri.getPath().endsWith("/go");
        boolean fails = uri.getPath().endsWith("/fail");
        if (redirects) {
            exchange.getResponseHeaders().add("Location", uri.getRawQuery());
        }
        exchange.sendResponseHeaders(redirects ? 302 : fails ? 403 : 200, 0);
        if (!uri.getPath().endsWith("/stall")) {
            exchange.getResponseBody()
                    .write((fails
                                    ? "bad token " + authorization
                                    : "{\"meta\":{\"data\":[0]},\"data\":[{\"n\":1,\"tags\":[1.50]},{\"m\":null}],\"next\":2}")
                            .getBytes(UTF_8));
            exchange.close();
        }
    }
}
