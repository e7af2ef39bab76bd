package dev.relay.core;

import dev.relay.api.feed.FeedHandlerFactory;
import dev.relay.api.function.RuleFunction;
import dev.relay.api.link.CenterLinkFactory;
import dev.relay.host.admin.Administration;
import dev.relay.host.config.Folders;
import dev.relay.host.journal.JournalFactory;
import dev.relay.host.rules.RuleCompiler;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.BundleContext;
import org.osgi.framework.ServiceRegistration;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ReferenceCardinality;
import org.osgi.service.component.annotations.ReferencePolicy;

/** Runs the relay in Karaf. Every reference is optional and dynamic, so no other bundle's restart restarts this. */
@Component(immediate = true)
public final class RelayComponent {
    private final Relay relay;
    private @Nullable ServiceRegistration<Administration> registration;

    @Activate
    public RelayComponent(BundleContext context) {
        Folders folders =
                new Folders(Path.of(context.getProperty("karaf.base")), Path.of(context.getProperty("karaf.etc")));
        relay = new Relay(folders, Duration.ofSeconds(30));
    }

    @Activate
    void activate(BundleContext context) {
        relay.start();
        registration = context.registerService(Administration.class, relay.administration(), null);
    }

    @Deactivate
    void deactivate() {
        if (registration != null) {
            registration.unregister();
        }
        relay.close();
    }

    @Reference(cardinality = ReferenceCardinality.MULTIPLE, policy = ReferencePolicy.DYNAMIC)
    void addJournal(JournalFactory factory) {
        relay.addJournal(factory);
    }

    void removeJournal(JournalFactory factory) {
        relay.removeJournal(factory);
    }

    @Reference(cardinality = ReferenceCardinality.MULTIPLE, policy = ReferencePolicy.DYNAMIC)
    void addCompiler(RuleCompiler compiler) {
        relay.addCompiler(compiler);
    }

    void removeCompiler(RuleCompiler compiler) {
        relay.removeCompiler(compiler);
    }

    @Reference(cardinality = ReferenceCardinality.MULTIPLE, policy = ReferencePolicy.DYNAMIC)
    void addFunction(RuleFunction function) {
        relay.addFunction(function);
    }

    void removeFunction(RuleFunction function) {
        relay.removeFunction(function);
    }

    @Reference(cardinality = ReferenceCardinality.MULTIPLE, policy = ReferencePolicy.DYNAMIC)
    void addFeedHandler(FeedHandlerFactory factory) {
        relay.addFeedHandler(factory);
    }

    void removeFeedHandler(FeedHandlerFactory factory) {
        relay.removeFeedHandler(factory);
    }

    @Reference(cardinality = ReferenceCardinality.MULTIPLE, policy = ReferencePolicy.DYNAMIC)
    void addLink(CenterLinkFactory factory) {
        relay.addLink(factory);
    }

    void removeLink(CenterLinkFactory factory) {
        relay.removeLink(factory);
    }
}
