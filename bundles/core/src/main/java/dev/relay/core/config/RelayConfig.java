package dev.relay.core.config;

import dev.relay.core.support.Connectors;
import dev.relay.host.audit.LogSettings;
import dev.relay.host.config.ConfigException;
import dev.relay.host.datasource.DatasourcePolicy;
import dev.relay.host.journal.JournalSettings;
import dev.relay.host.rules.RuleKind;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * All that one good reading of the configuration says.
 *
 * @param feeds those that it sets itself, besides those in {@code feedFile}
 * @param resources the folder that tasks may read for a publisher
 */
public record RelayConfig(
        String relayId,
        JournalSettings journal,
        List<CenterConfig> centers,
        List<FeedConfig> feeds,
        FeedFile feedFile,
        RuleFiles rules,
        Set<RuleKind> debug,
        SnapshotSettings snapshots,
        DatasourcePolicy datasources,
        LogSettings log,
        Path resources,
        List<String> warnings) {
    public List<String> centerNames() {
        return centers.stream().map(CenterConfig::name).toList();
    }

    /** Has the plugins that are installed check their options, or throws {@link ConfigException}. */
    public void checkWith(Connectors connectors) {
        feeds.forEach(feed -> feed.checkWith(connectors));
        centers.forEach(center -> center.checkWith(connectors));
    }

    /** Returns the warnings, with those about options that the installed plugins do not know. */
    public List<String> warningsWith(Connectors connectors) {
        List<String> all = new ArrayList<>(warnings);
        feeds.forEach(feed -> all.addAll(feed.unknownKeys(connectors)));
        centers.forEach(center ->
                all.addAll(center.options().unknownKeys(connectors.links().find(center.plugin()), connectors)));
        return all;
    }

    /** Checks the file of feeds as it is now, and returns the warnings about it. */
    public List<String> checkFeedFile(Connectors connectors) {
        List<String> all = new ArrayList<>();
        for (FeedConfig feed : feedFile.parse(feedFile.read(), feeds)) {
            feed.checkWith(connectors);
            all.addAll(feed.unknownKeys(connectors));
        }
        return all;
    }
}
