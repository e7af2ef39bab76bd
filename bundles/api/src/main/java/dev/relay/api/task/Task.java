package dev.relay.api.task;

import dev.relay.api.plugin.Plugin;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * The service that a task's bundle registers. Its {@link #type()} is the {@code T} of a {@code V} line, and its options are
 * that line's other keys; both match in any letter case.
 */
@ConsumerType
public interface Task extends Plugin {
    /**
     * Does the work, on a thread of its own, which is interrupted to cancel it. Several runs may be under way at once. One
     * that goes 30 seconds without reporting progress or pausing is cancelled, unless the relay is holding it back.
     *
     * @return what it has done, for the caller; the host adds the counts of its sessions
     */
    String run(TaskContext context) throws Exception;
}
