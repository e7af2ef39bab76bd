package dev.relay.itests.karaf;

import dev.relay.api.link.CenterLink;
import dev.relay.api.link.CenterLinkFactory;
import dev.relay.api.link.LinkContext;
import dev.relay.api.link.Position;
import dev.relay.api.link.SequencedBatch;
import java.util.Set;

/** A link as a vendor would write it, from the API alone. It notes the object types that it is sent. */
record VendorLink(LinkContext context, Set<String> types) implements CenterLink {
    record Factory(Set<String> types) implements CenterLinkFactory {
        @Override
        public String type() {
            return "vendor";
        }

        @Override
        public CenterLink create(LinkContext context) {
            return new VendorLink(context, types);
        }
    }

    @Override
    public Position connect() {
        return null;
    }

    @Override
    public void send(SequencedBatch batch) {
        batch.batch().events().forEach(event -> types.add(event.type()));
        context.acknowledged(batch.last());
    }

    @Override
    public void close() {}
}
