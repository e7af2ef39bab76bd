package dev.relay.api.command;

import org.osgi.annotation.versioning.ConsumerType;

/** Runs a command. Each call has a thread of its own, which is interrupted once nobody waits for the answer. */
@ConsumerType
@FunctionalInterface
public interface CommandHandler {
    /** Returns the response. If it throws, the caller is told the exception's message. */
    CommandResponse run(CommandCall call) throws Exception;
}
