package dev.relay.audit;

import dev.relay.api.plugin.Option;
import dev.relay.api.task.Task;
import dev.relay.api.task.TaskContext;
import java.io.IOException;
import java.util.List;
import org.osgi.service.component.annotations.Component;

/** Declares Replay. */
@Component
public final class ReplayTask implements Task {
    @Override
    public String type() {
        return "Replay";
    }

    @Override
    public List<Option> options() {
        return ReplaySettings.OPTIONS;
    }

    @Override
    public String run(TaskContext context) throws IOException {
        ReplaySettings settings = ReplaySettings.of(context.options());
        try (Recordings recordings = new Recordings(settings.files(), context)) {
            return new Playback(settings, context, recordings).play();
        }
    }
}
