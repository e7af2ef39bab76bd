package dev.relay.formats.codec;

import dev.relay.api.format.Codec;
import dev.relay.api.format.Format;
import dev.relay.api.plugin.Option;
import dev.relay.api.plugin.Options;
import java.util.List;
import org.osgi.service.component.annotations.Component;

/** JSON objects: alone, one after another, or in an array, in any layout. */
@Component(service = Format.class)
public final class JsonFormat implements Format {
    @Override
    public String type() {
        return "json";
    }

    @Override
    public List<Option> options() {
        return JsonCodec.OPTIONS;
    }

    @Override
    public Codec create(Options options) {
        return new JsonCodec(options, false);
    }
}
