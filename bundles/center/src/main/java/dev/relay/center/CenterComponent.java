package dev.relay.center;

import dev.relay.host.admin.Reporter;
import dev.relay.host.center.CenterTables;
import java.nio.file.Path;
import org.osgi.framework.BundleContext;
import org.osgi.framework.ServiceRegistration;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;

/** Runs the reference Center in Karaf. */
@Component(immediate = true)
public final class CenterComponent {
    private final ReferenceCenter center;
    private final ServiceRegistration<?> registration;

    @Activate
    public CenterComponent(BundleContext context) {
        center = ReferenceCenter.start(
                Path.of(context.getProperty("karaf.base")), Path.of(context.getProperty("karaf.etc"), "relay.cfg"));
        registration = context.registerService(
                new String[] {CenterTables.class.getName(), Reporter.class.getName()}, center, null);
    }

    @Deactivate
    void deactivate() {
        registration.unregister();
        center.close();
    }
}
