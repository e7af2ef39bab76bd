package dev.relay.formats.codec;

import dev.relay.api.format.Codec;
import dev.relay.api.format.Format;
import dev.relay.api.plugin.Option;
import dev.relay.api.plugin.Options;
import java.util.List;
import org.osgi.service.component.annotations.Component;

/** One JSON object on each line. */
@Component(service = Format.class)
public final class JsonLinesFormat implements Format {
    @Override
    public String type() {
        return "jsonl";
    }

    @Override
    public List<Option> options() {
        return JsonCodec.OPTIONS;
    }

    @Override
    public Codec create(Options options) {
        return new JsonCodec(options, true);
    }
}
