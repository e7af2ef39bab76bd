package dev.relay.core.config;

import dev.relay.host.journal.JournalSettings;
import java.util.List;

/** All that one good reading of the configuration says. */
public record RelayConfig(
        String relayId,
        JournalSettings journal,
        List<CenterConfig> centers,
        List<FeedConfig> feeds,
        List<String> warnings) {}
