package dev.relay.datasource.rest;

import dev.relay.api.datasource.DatasourceAdapter;
import dev.relay.api.datasource.DatasourceAdapterFactory;
import dev.relay.api.datasource.DatasourceContext;
import dev.relay.api.plugin.Option;
import dev.relay.api.plugin.OptionException;
import dev.relay.api.plugin.OptionType;
import dev.relay.api.plugin.Options;
import java.net.http.HttpClient;
import java.time.Duration;
import java.util.List;
import org.osgi.service.component.annotations.Component;

/** Declares the adapter for HTTP services. Its adapters share one client, which follows no redirect by itself. */
@Component
public final class RestAdapterFactory implements DatasourceAdapterFactory {
    private final HttpClient client = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(Duration.ofSeconds(10))
            .build();

    @Override
    public String type() {
        return "rest";
    }

    @Override
    public List<Option> options() {
        return List.of(
                Option.of("tables", OptionType.TEXT, "", "A comma list of the paths to list as tables"),
                Option.of("rows", OptionType.TEXT, "", "A JSON Pointer to the rows in a response, such as /data"),
                Option.secret("token", "A bearer token"),
                Option.secret("header.*", "A header to send"));
    }

    @Override
    public void validate(Options options) {
        if (!options.text("rows").isEmpty() && !options.text("rows").startsWith("/")) {
            throw new OptionException("rows", "a JSON Pointer starts with a slash, as in /data");
        }
    }

    @Override
    public DatasourceAdapter create(DatasourceContext context) {
        return new RestAdapter(client, context);
    }
}
