package dev.relay.connector.fix;

import dev.relay.api.format.Codec;
import dev.relay.api.format.Format;
import dev.relay.api.plugin.Option;
import dev.relay.api.plugin.OptionType;
import dev.relay.api.plugin.Options;
import java.util.List;
import org.osgi.service.component.annotations.Component;

/** FIX messages of tags and values, one to a payload or a line. It can only be read. */
@Component(service = Format.class)
public final class FixFormat implements Format {
    @Override
    public String type() {
        return "fix";
    }

    @Override
    public List<Option> options() {
        return List.of(
                Dictionary.OPTION,
                Option.of(
                        "type",
                        OptionType.TEXT,
                        null,
                        "The object type; by default the message's name, such as ExecutionReport"),
                Option.of("id.field", OptionType.TEXT, null, "The field that gives the id, where a message has it"),
                Option.of("tags", OptionType.BOOLEAN, "false", "Name fields by their numbers"));
    }

    @Override
    public void validate(Options options) {
        create(options);
    }

    @Override
    public Codec create(Options options) {
        return new FixCodec(Dictionary.of(options), options);
    }
}
