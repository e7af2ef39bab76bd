package dev.relay.itests;

import io.modelcontextprotocol.client.McpClient;
import io.modelcontextprotocol.client.McpSyncClient;
import io.modelcontextprotocol.client.transport.HttpClientStreamableHttpTransport;
import io.modelcontextprotocol.spec.McpSchema;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Collectors;

/** A client of one relay's HTTP port. */
record Web(int port, Path etc) {
    private static final HttpClient CLIENT = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();

    String url(String path) {
        return "http://127.0.0.1:" + port + path;
    }

    String admin() throws IOException {
        return Files.readString(etc.resolve("relay.token")).strip();
    }

    String viewer() throws IOException {
        return Files.readString(etc.resolve("relay.token.readonly")).strip();
    }

    /** Makes a GET if the body is null. An empty token is not sent. */
    HttpResponse<String> send(String path, String token, String body, String... headers)
            throws IOException, InterruptedException {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(url(path)))
                .timeout(Duration.ofSeconds(60))
                .header("Content-Type", "application/json");
        if (!token.isEmpty()) {
            request.header("Authorization", "Bearer " + token);
        }
        for (int i = 0; i < headers.length; i += 2) {
            request.setHeader(headers[i], headers[i + 1]);
        }
        return CLIENT.send(
                (body == null ? request : request.POST(HttpRequest.BodyPublishers.ofString(body))).build(),
                HttpResponse.BodyHandlers.ofString());
    }

    /** Calls a tool as the admin. Single quotes in the arguments stand for double ones. */
    String call(String tool, String arguments) throws IOException, InterruptedException {
        return send("/api/relay_" + tool, admin(), arguments.replace('\'', '"')).body();
    }

    Map<String, Long> metrics() throws IOException, InterruptedException {
        return send("/metrics", viewer(), null)
                .body()
                .lines()
                .filter(line -> !line.startsWith("#"))
                .map(line -> line.split(" "))
                .collect(Collectors.toMap(parts -> parts[0], parts -> (long) Double.parseDouble(parts[1])));
    }

    /** Returns the official SDK's client, connected. */
    McpSyncClient mcp(String token) {
        McpSyncClient client = McpClient.sync(HttpClientStreamableHttpTransport.builder(url(""))
                        .requestBuilder(HttpRequest.newBuilder().header("Authorization", "Bearer " + token))
                        .build())
                .requestTimeout(Duration.ofSeconds(60))
                .build();
        client.initialize();
        return client;
    }

    static String text(McpSyncClient client, String tool, Map<String, Object> arguments) {
        McpSchema.CallToolResult result = client.callTool(McpSchema.CallToolRequest.builder()
                .name(tool)
                .arguments(arguments)
                .build());
        return (result.isError() ? "error: " : "")
                + ((McpSchema.TextContent) result.content().get(0)).text();
    }
}
