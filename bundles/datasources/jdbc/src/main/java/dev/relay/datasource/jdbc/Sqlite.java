package dev.relay.datasource.jdbc;

import dev.relay.api.event.BinaryValue;
import dev.relay.api.plugin.Options;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Properties;

/** SQLite. It runs in this process, so its SQL must not reach any file but the database's own. */
final class Sqlite extends Database {
    @Override
    List<String> harmlessParameters() {
        return List.of("busy_timeout", "foreign_keys", "journal_mode");
    }

    @Override
    Connection connect(Driver driver, String url, Properties login, Options settings) throws SQLException {
        // ATTACH and VACUUM INTO both attach a file.
        login.setProperty("limit_attached", "0");
        login.setProperty("limit_length", Integer.toString(8 << 20));
        login.setProperty("enable_load_extension", "false");
        return driver.connect(url, login);
    }

    /** A value has its own type here, whatever its column declares. */
    @Override
    ColumnReader readerOf(ResultSetMetaData columns, int column) {
        return (rows, place) -> {
            Object value = rows.getObject(place);
            return value instanceof byte[] bytes
                    ? new BinaryValue(bytes)
                    : value instanceof Integer number ? (Object) number.longValue() : value;
        };
    }

    @Override
    Object parameterOf(Object value) {
        return value instanceof Instant ? value.toString() : super.parameterOf(value);
    }
}
