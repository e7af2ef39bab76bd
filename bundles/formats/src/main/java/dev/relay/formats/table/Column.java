package dev.relay.formats.table;

/** A column's name, and the type that all its values have. */
public record Column(String name, ColumnType type) {}
