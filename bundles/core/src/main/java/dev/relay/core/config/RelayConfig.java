package dev.relay.core.config;

import dev.relay.api.feed.FeedHandlerFactory;
import dev.relay.api.link.CenterLinkFactory;
import dev.relay.core.support.Plugins;
import dev.relay.host.journal.JournalSettings;
import dev.relay.host.rules.RuleKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** All that one good reading of the configuration says. */
public record RelayConfig(
        String relayId,
        JournalSettings journal,
        List<CenterConfig> centers,
        List<FeedConfig> feeds,
        RuleFiles rules,
        Set<RuleKind> debug,
        List<String> warnings) {
    public List<String> centerNames() {
        return centers.stream().map(CenterConfig::name).toList();
    }

    /** Has the plugins that are installed check their options, or throws {@link ConfigException}. */
    public void checkWith(Plugins<FeedHandlerFactory> handlers, Plugins<CenterLinkFactory> links) {
        feeds.forEach(feed -> Optional.ofNullable(handlers.find(feed.plugin())).ifPresent(feed::resolve));
        centers.forEach(
                center -> Optional.ofNullable(links.find(center.plugin())).ifPresent(center::resolve));
    }

    /** Returns the warnings, with those about options that the installed plugins do not know. */
    public List<String> warningsWith(Plugins<FeedHandlerFactory> handlers, Plugins<CenterLinkFactory> links) {
        List<String> all = new ArrayList<>(warnings);
        feeds.forEach(feed -> all.addAll(feed.options().unknownKeys(handlers.find(feed.plugin()))));
        centers.forEach(center -> all.addAll(center.options().unknownKeys(links.find(center.plugin()))));
        return all;
    }
}
