package dev.relay.api.event;

/** The type of a field's value, and the class that stands for it in an {@link Event}. */
public enum FieldType {
    // The order is part of the batch format: a value's tag is its type's ordinal.
    /** A field that is present and null. An absent field has no value, and so no type. */
    NULL,
    /** {@link Boolean}. */
    BOOLEAN,
    /** {@link Integer}. */
    INT,
    /** {@link Long}. */
    LONG,
    /** {@link Float}. */
    FLOAT,
    /** {@link Double}. */
    DOUBLE,
    /** {@link java.math.BigDecimal}, with its scale. */
    DECIMAL,
    /** {@link String}. */
    STRING,
    /** {@link EnumValue}. */
    ENUM,
    /** {@link java.time.Instant}. */
    TIMESTAMP,
    /** {@link JsonValue}. */
    JSON,
    /** {@link BinaryValue}. */
    BINARY
}
