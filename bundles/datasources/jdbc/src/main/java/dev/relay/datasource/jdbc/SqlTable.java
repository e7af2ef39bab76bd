package dev.relay.datasource.jdbc;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/** A table as the database names it. Only such names go into the SQL that we write, and always in quotes. */
record SqlTable(@Nullable String schema, String name, String type) {
    static List<SqlTable> list(Connection connection) throws SQLException {
        List<SqlTable> tables = new ArrayList<>();
        try (ResultSet rows = connection.getMetaData().getTables(connection.getCatalog(), null, "%", null)) {
            while (rows.next()) {
                SqlTable table = new SqlTable(
                        rows.getString("TABLE_SCHEM"),
                        rows.getString("TABLE_NAME"),
                        String.valueOf(rows.getString("TABLE_TYPE")));
                if (table.type().matches("(?!SYSTEM|TEMP).*(TABLE|VIEW)")
                        && !String.valueOf(table.schema()).matches("(?i)information_schema|pg_catalog")) {
                    tables.add(table);
                }
            }
        }
        return tables;
    }

    /** Finds {@code name} or {@code schema.name}: as it is spelt, else in any letter case; in the current schema first. */
    static SqlTable find(Connection connection, String wanted) throws SQLException {
        String current = connection.getSchema();
        List<SqlTable> tables = list(connection);
        for (BiPredicate<String, String> same :
                List.<BiPredicate<String, String>>of(String::equals, String::equalsIgnoreCase)) {
            List<SqlTable> named = tables.stream()
                    .filter(table ->
                            same.test(wanted, table.name()) || same.test(wanted, table.schema() + "." + table.name()))
                    .toList();
            List<SqlTable> near = named.size() == 1
                    ? named
                    : named.stream()
                            .filter(table -> Objects.equals(table.schema(), current))
                            .toList();
            if (near.size() == 1) {
                return near.get(0);
            } else if (!named.isEmpty()) {
                throw new SQLException(
                        "several tables are named \"" + wanted + "\"; write schema.name, in its own letter case");
            }
        }
        throw new SQLException("there is no table \"" + wanted + "\"");
    }

    static String quote(String identifier, Connection connection) throws SQLException {
        String mark = connection.getMetaData().getIdentifierQuoteString();
        return mark + identifier.replace(mark, mark + mark) + mark;
    }

    String quoted(Connection connection) throws SQLException {
        return (schema == null ? "" : quote(schema, connection) + ".") + quote(name, connection);
    }

    List<String> columns(Connection connection) throws SQLException {
        try (PreparedStatement statement =
                        connection.prepareStatement("select * from " + quoted(connection) + " where 1 = 0");
                ResultSet none = statement.executeQuery()) {
            List<String> names = new ArrayList<>();
            for (int column = 1; column <= none.getMetaData().getColumnCount(); column++) {
                names.add(none.getMetaData().getColumnName(column));
            }
            return names;
        }
    }
}
