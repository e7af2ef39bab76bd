package dev.relay.datasource.file;

import dev.relay.api.datasource.DatasourceAdapter;
import dev.relay.api.datasource.DatasourceAdapterFactory;
import dev.relay.api.datasource.DatasourceContext;
import dev.relay.api.plugin.Option;
import dev.relay.api.plugin.OptionType;
import dev.relay.api.plugin.Options;
import dev.relay.formats.table.TableOptions;
import java.util.List;
import org.osgi.service.component.annotations.Component;

/** Declares the adapter for files. */
@Component
public final class FileAdapterFactory implements DatasourceAdapterFactory {
    @Override
    public String type() {
        return "file";
    }

    @Override
    public List<Option> options() {
        return TableOptions.OPTIONS;
    }

    @Override
    public List<Option> settings() {
        return List.of(
                Option.of("root", OptionType.PATH, "import", "The folder that file: URLs start at"),
                Option.of("writable", OptionType.BOOLEAN, "false", "Take uploads, as new files"),
                Option.of("max.upload.size", OptionType.SIZE, "1GiB", "The limit on one upload"));
    }

    @Override
    public void validate(Options options) {
        TableOptions.of(options);
    }

    @Override
    public DatasourceAdapter create(DatasourceContext context) {
        return new FileAdapter(context);
    }
}
