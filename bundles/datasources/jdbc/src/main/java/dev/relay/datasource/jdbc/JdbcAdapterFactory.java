package dev.relay.datasource.jdbc;

import dev.relay.api.datasource.DatasourceAdapter;
import dev.relay.api.datasource.DatasourceAdapterFactory;
import dev.relay.api.datasource.DatasourceContext;
import dev.relay.api.plugin.Option;
import dev.relay.api.plugin.OptionType;
import java.util.List;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ReferenceCardinality;
import org.osgi.service.component.annotations.ReferencePolicy;
import org.osgi.service.jdbc.DataSourceFactory;

/** Declares the adapter for SQL databases, and holds the pools that its adapters share. */
@Component
public final class JdbcAdapterFactory implements DatasourceAdapterFactory, AutoCloseable {
    private final Pools pools = new Pools();

    @Override
    public String type() {
        return "jdbc";
    }

    @Override
    public List<Option> options() {
        return List.of(Option.of("pool.size", OptionType.NUMBER, "8", "How many connections may be open, up to 64"));
    }

    @Override
    public List<Option> settings() {
        return List.of(Option.of(
                Postgres.SUPERUSER,
                OptionType.BOOLEAN,
                "false",
                "Allow roles that can run programs, on a PostgreSQL server on this host"));
    }

    @Override
    public DatasourceAdapter create(DatasourceContext context) {
        return new JdbcAdapter(pools, context);
    }

    @Reference(cardinality = ReferenceCardinality.MULTIPLE, policy = ReferencePolicy.DYNAMIC)
    public void addDriver(DataSourceFactory driver) {
        pools.add(driver);
    }

    public void removeDriver(DataSourceFactory driver) {
        pools.remove(driver);
    }

    @Deactivate
    @Override
    public void close() {
        pools.close();
    }
}
