import com.zaxxer.hikari.HikariDataSource;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.sql.Types;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.FutureTask;

/** JDBC, with the pool HikariCP. See ../doc.go for what it does. */
public final class WithJdbc {
    private static final HikariDataSource POOL = new HikariDataSource();

    private WithJdbc() {}

    public static void main(String[] args) throws Exception {
        String target = args[0];
        POOL.setJdbcUrl("jdbc:postgresql://" + System.getenv("PGHOST") + ":" + System.getenv("PGPORT") + "/" + System.getenv("PGDATABASE")
                + (target.equals("pgbouncer") ? "?prepareThreshold=0" : ""));
        POOL.setUsername(System.getenv("PGUSER"));
        POOL.setPassword(System.getenv("PGPASSWORD"));
        POOL.addDataSourceProperty("sslmode", System.getenv("PGSSLMODE"));
        POOL.addDataSourceProperty("sslrootcert", System.getenv().getOrDefault("PGSSLROOTCERT", ""));
        try (POOL) {
            query(Files.readString(Path.of("../schema.sql")));
            try (Connection conn = POOL.getConnection()) {
                useParameters(conn);
                useTransactions(conn);
            }
            try (Connection conn = POOL.getConnection()) {
                introspect(conn.getMetaData());
            }
            if (!target.equals("postgres")) {
                useLiveQueries();
            }
        }
        System.out.println("ok");
    }

    private static void useParameters(Connection conn) throws SQLException {
        try (PreparedStatement insert = conn.prepareStatement("INSERT INTO authors (name) VALUES (?)", Statement.RETURN_GENERATED_KEYS)) {
            insert.setString(1, "Jane O'Austen");
            insert.executeUpdate();
            equal(rows(insert.getGeneratedKeys(), "id"), "[[1]]");
        }
        OffsetDateTime added = OffsetDateTime.parse("2024-02-29T12:30:00.123456Z");
        try (PreparedStatement insert = conn.prepareStatement(
                "INSERT INTO books (author_id, title, price, binding, tags, details, cover, added) VALUES (?, ?, ?, ?, ?, ?::jsonb, ?, ?)")) {
            insert.setInt(1, 1);
            insert.setString(2, "Emma");
            insert.setBigDecimal(3, new BigDecimal("7.50"));
            insert.setObject(4, "cloth", Types.OTHER);
            insert.setArray(5, conn.createArrayOf("text", new String[] {"a,b", "c"}));
            insert.setString(6, "{\"pages\":474}");
            insert.setBytes(7, new byte[] {0, -1});
            insert.setObject(8, added);
            equal(insert.executeUpdate(), "1");
        }
        try (CallableStatement call = conn.prepareCall("{? = call upper(?)}")) {
            call.registerOutParameter(1, Types.VARCHAR);
            call.setString(2, "a");
            call.execute();
            equal(call.getString(1), "A");
        }
        query("ALTER TABLE books ADD COLUMN in_print boolean NOT NULL DEFAULT true");
        try (PreparedStatement select = conn.prepareStatement("SELECT * FROM books WHERE title = ?")) {
            select.setString(1, "Emma");
            for (int i = 0; i < 8; i++) { // after five, it is prepared on the server and read in binary
                ResultSet book = select.executeQuery();
                book.next();
                equal(List.of(book.getObject("price"), book.getObject("binding"), book.getObject("details"), book.getObject("in_print")),
                        "[7.50, cloth, {\"pages\": 474}, true]");
                equal(List.of((Object[]) book.getArray("tags").getArray()), "[a,b, c]");
                equal(Arrays.toString(book.getBytes("cover")), "[0, -1]");
                equal(book.getObject("added", OffsetDateTime.class), added.toString());
                equal(List.of(book.getMetaData().isAutoIncrement(1), book.getMetaData().isNullable(3)), "[true, 0]");
            }
        }
    }

    private static void useTransactions(Connection conn) throws SQLException {
        conn.setAutoCommit(false);
        try (PreparedStatement insert = conn.prepareStatement("INSERT INTO books (title, price) VALUES (?, 12)")) {
            for (String title : List.of("Persuasion", "Lady Susan")) {
                insert.setString(1, title);
                insert.addBatch();
            }
            equal(Arrays.toString(insert.executeBatch()), "[1, 1]");
        }
        Savepoint savepoint = conn.setSavepoint();
        try (Statement statement = conn.createStatement()) {
            statement.execute("DELETE FROM books; INSERT INTO authors (name) SELECT name FROM authors");
            throw new AssertionError("a duplicate was accepted");
        } catch (SQLException e) {
            equal(e.getSQLState(), "23505");
            conn.rollback(savepoint);
        }
        conn.commit();
        try (Statement statement = conn.createStatement()) {
            statement.setFetchSize(2);
            equal(rows(statement.executeQuery("SELECT title FROM books ORDER BY id")), "[[Emma], [Persuasion], [Lady Susan]]");
        }
    }

    private static void introspect(DatabaseMetaData meta) throws SQLException {
        equal(rows(meta.getSchemas(null, "pub%"), "TABLE_SCHEM"), "[[public]]");
        equal(rows(meta.getTables(null, "public", "%", new String[] {"TABLE"}), "TABLE_NAME"), "[[authors], [books]]");
        equal(rows(meta.getColumns(null, "public", "authors", "%"), "COLUMN_NAME", "TYPE_NAME", "COLUMN_SIZE", "IS_NULLABLE"),
                "[[id, serial, 10, NO], [name, varchar, 100, NO]]");
        equal(rows(meta.getPrimaryKeys(null, "public", "books"), "COLUMN_NAME", "PK_NAME"), "[[id, books_pkey]]");
        equal(rows(meta.getImportedKeys(null, "public", "books"), "FKCOLUMN_NAME", "PKTABLE_NAME", "DELETE_RULE"), "[[author_id, authors, 0]]");
        equal(rows(meta.getIndexInfo(null, "public", "books", false, true), "INDEX_NAME", "COLUMN_NAME", "ASC_OR_DESC"),
                "[[books_pkey, id, A], [books_by_price, price, A]]");
        equal(rows(meta.getTypeInfo(), "TYPE_NAME").containsAll(List.of(List.of("int4"), List.of("binding"))), "true");
        equal(meta.getMaxTableNameLength(), "63");
    }

    private static void useLiveQueries() throws Exception {
        Object subscription = query("SUBSCRIBE (name = ?) SELECT title FROM books WHERE price < ?", "cheap", 10).get(0).get(0);
        Diff snapshot = fetch(subscription, 0);
        equal(snapshot.change(), "[snapshot, [[\"Emma\"]], []]");

        FutureTask<Diff> waiting = new FutureTask<>(() -> fetch(subscription, snapshot.seq()));
        new Thread(waiting).start();
        while (!waiting.isDone() && query("SELECT pid FROM pg_stat_activity WHERE wait_event = ?", "SubscriptionFetch").isEmpty()) {
            Thread.sleep(5);
        }
        query("INSERT INTO books (title, price) VALUES (?, ?)", "Sanditon", 5);
        Diff diff = waiting.get();
        equal(diff.change(), "[diff, [[\"Sanditon\"]], []]");
        for (int i = 0; i < 8; i++) {
            equal(fetch(subscription, snapshot.seq()), diff.toString());
        }

        query("SCHEDULE ? ONCE AFTER ? SECONDS AS ?", "sell", 0, "DELETE FROM books WHERE title = 'Emma'");
        equal(fetch(subscription, diff.seq()).change(), "[diff, [], [[\"Emma\"]]]");
        equal(query("SELECT name, run_count, last_error FROM eddy.tasks"), "[[sell, 1, null]]");

        query("UNSUBSCRIBE ?", subscription);
        equal(query("SELECT id FROM eddy.subscriptions"), "[]");
    }

    private record Diff(long seq, List<Object> change) {}

    private static Diff fetch(Object subscription, long after) throws SQLException {
        List<List<Object>> rows = query("FETCH SUBSCRIPTION ? AFTER ? WAIT ?", subscription, after, "30 seconds");
        equal(rows.size(), "1");
        return new Diff((Long) rows.get(0).get(1), rows.get(0).subList(2, 5));
    }

    private static List<List<Object>> query(String sql, Object... params) throws SQLException {
        try (Connection conn = POOL.getConnection(); PreparedStatement statement = conn.prepareStatement(sql)) {
            for (int i = 0; i < params.length; i++) {
                statement.setObject(i + 1, params[i]);
            }
            return statement.execute() ? rows(statement.getResultSet()) : List.of();
        }
    }

    /** Reads the named columns, or all if none is named. */
    private static List<List<Object>> rows(ResultSet result, String... columns) throws SQLException {
        List<List<Object>> rows = new ArrayList<>();
        while (result.next()) {
            List<Object> row = new ArrayList<>();
            for (String column : columns) {
                row.add(result.getObject(column));
            }
            for (int i = 1; columns.length == 0 && i <= result.getMetaData().getColumnCount(); i++) {
                row.add(result.getObject(i));
            }
            rows.add(row);
        }
        return rows;
    }

    private static void equal(Object got, String want) {
        if (!got.toString().equals(want)) {
            throw new AssertionError("got " + got + ", want " + want);
        }
    }
}
