package dev.relay.datasource.jdbc;

import dev.relay.api.event.BinaryValue;
import dev.relay.api.event.JsonValue;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads a column without changing its value, and never has a driver make an object of a class that the data names. */
interface ColumnReader {
    @Nullable
    Object read(ResultSet rows, int column) throws SQLException;

    /** What no field type fits, such as a date or a time of day, is the database's own text for it. */
    static ColumnReader of(ResultSetMetaData columns, int column) throws SQLException {
        if (columns.getColumnTypeName(column).matches("(?i)jsonb?")) {
            return (rows, place) -> ifPresent(rows.getString(place), JsonValue::new);
        }
        return switch (columns.getColumnType(column)) {
            case Types.BIT, Types.BOOLEAN -> (rows, place) -> unlessNull(rows.getBoolean(place), rows);
            case Types.TINYINT, Types.SMALLINT -> (rows, place) -> unlessNull(rows.getInt(place), rows);
            case Types.INTEGER ->
                columns.isSigned(column)
                        ? (rows, place) -> unlessNull(rows.getInt(place), rows)
                        : (rows, place) -> unlessNull(rows.getLong(place), rows);
            case Types.BIGINT ->
                columns.isSigned(column)
                        ? (rows, place) -> unlessNull(rows.getLong(place), rows)
                        : ColumnReader::decimal;
            case Types.REAL -> (rows, place) -> unlessNull(rows.getFloat(place), rows);
            case Types.FLOAT, Types.DOUBLE -> (rows, place) -> unlessNull(rows.getDouble(place), rows);
            case Types.NUMERIC, Types.DECIMAL -> ColumnReader::decimal;
            case Types.TIMESTAMP -> ColumnReader::localTime;
            case Types.TIMESTAMP_WITH_TIMEZONE -> ColumnReader::zonedTime;
            case Types.BINARY, Types.VARBINARY, Types.LONGVARBINARY, Types.BLOB, Types.JAVA_OBJECT ->
                columns.getColumnTypeName(column).equalsIgnoreCase("uuid")
                        ? ResultSet::getString
                        : (rows, place) -> ifPresent(rows.getBytes(place), BinaryValue::new);
            default -> ResultSet::getString;
        };
    }

    /** An infinite time stays text. */
    static @Nullable Object zonedTime(ResultSet rows, int column) throws SQLException {
        OffsetDateTime time = rows.getObject(column, OffsetDateTime.class);
        return time != null && Math.abs(time.getYear()) > 1_000_000
                ? rows.getString(column)
                : ifPresent(time, OffsetDateTime::toInstant);
    }

    /** A time without a zone is taken as UTC, whatever zone the relay is in. */
    private static @Nullable Object localTime(ResultSet rows, int column) throws SQLException {
        LocalDateTime time = rows.getObject(column, LocalDateTime.class);
        return time != null && Math.abs(time.getYear()) > 1_000_000
                ? rows.getString(column)
                : ifPresent(time, local -> local.toInstant(ZoneOffset.UTC));
    }

    private static @Nullable Object decimal(ResultSet rows, int column) throws SQLException {
        return ifPresent(
                rows.getString(column),
                text -> text.equals("NaN") || text.endsWith("Infinity")
                        ? (Object) Double.valueOf(text)
                        : new BigDecimal(text));
    }

    private static @Nullable Object unlessNull(Object value, ResultSet rows) throws SQLException {
        return rows.wasNull() ? null : value;
    }

    private static <T> @Nullable Object ifPresent(@Nullable T value, Function<T, Object> convert) {
        return value == null ? null : convert.apply(value);
    }
}
