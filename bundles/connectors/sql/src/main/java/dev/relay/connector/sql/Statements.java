package dev.relay.connector.sql;

import static java.util.Objects.requireNonNullElse;

import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Writes changes, with one batch for all that share a statement. */
final class Statements {
    private record Form(String table, boolean deletes, boolean inserts, List<String> fields) {}

    private final Connection connection;
    private final Dialect dialect;
    private final Schema schema;

    Statements(Connection connection, Dialect dialect, Schema schema) {
        this.connection = connection;
        this.dialect = dialect;
        this.schema = schema;
    }

    /** Takes changes whose order matters only in that the deletes come first. */
    void write(List<Change> changes) throws SQLException {
        Map<Form, List<Change>> byForm = changes.stream()
                .collect(Collectors.groupingBy(
                        change -> new Form(
                                change.table(),
                                change.deletes(),
                                change.id() == null,
                                List.copyOf(change.values().keySet())),
                        LinkedHashMap::new,
                        Collectors.toList()));
        for (Map.Entry<Form, List<Change>> group : byForm.entrySet()) {
            write(group.getKey(), group.getValue());
        }
    }

    private void write(Form form, List<Change> changes) throws SQLException {
        boolean withId = !form.inserts() || form.fields().isEmpty();
        List<String> columns = Stream.concat(
                        Stream.ofNullable(withId ? schema.idColumn() : null), form.fields().stream())
                .toList();
        String sql = form.deletes()
                ? "delete from " + Dialect.quote(form.table()) + " where " + Dialect.quote(schema.idColumn()) + " = ?"
                : form.inserts() ? Dialect.insert(form.table(), columns) : dialect.upsert(form.table(), columns);
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            for (Change change : changes) {
                for (int i = 0; i < columns.size(); i++) {
                    dialect.bind(
                            statement,
                            i + 1,
                            withId && i == 0 ? change.id() : change.values().get(columns.get(i)),
                            schema.typeOf(form.table(), columns.get(i)));
                }
                statement.addBatch();
            }
            statement.executeBatch();
        } catch (BatchUpdateException e) {
            // Its own message is the whole statement, with its values.
            throw requireNonNullElse(e.getNextException(), e);
        }
    }
}
