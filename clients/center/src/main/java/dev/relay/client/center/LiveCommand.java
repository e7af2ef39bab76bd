package dev.relay.client.center;

import dev.relay.api.command.CommandDefinition;

/** A command that a session offers to this Center now. */
public record LiveCommand(LiveSession session, CommandDefinition definition) {}
