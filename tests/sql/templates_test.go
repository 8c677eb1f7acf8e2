package sql

import (
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/eddydb/eddy/tests/harness"
)

const templateSchema = `
	CREATE SCHEMA shop;
	CREATE TYPE shop.state AS ENUM ('open', 'paid');
	CREATE DOMAIN shop.price AS numeric CHECK (VALUE > 0);
	CREATE TYPE shop.line AS (state shop.state, price shop.price);
	CREATE FUNCTION shop.twice(n numeric) RETURNS numeric IMMUTABLE RETURN n * 2;
	CREATE TABLE shop.orders (id serial PRIMARY KEY, state shop.state DEFAULT 'open'::shop.state, lines shop.line[], total shop.price);
	CREATE INDEX ON shop.orders (shop.twice(total)) WHERE state = 'open';
	CREATE TABLE shop.notes (id int REFERENCES shop.orders, about regclass DEFAULT 'shop.orders');
	CREATE UNIQUE INDEX ON shop.notes (shop.twice(id)) WHERE about = 'shop.orders'::regclass;
	CREATE COLLATION shop.german (provider = icu, locale = 'de');
	CREATE TABLE shop.log (n int GENERATED ALWAYS AS IDENTITY, what text COLLATE shop.german CHECK (what > 'a' COLLATE shop.german));
	CREATE FUNCTION shop.log() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO shop.log (what) VALUES (TG_OP); RETURN NULL; END';
	CREATE TRIGGER log AFTER INSERT ON shop.orders FOR EACH ROW WHEN (new.state = 'open'::shop.state) EXECUTE FUNCTION shop.log();
	INSERT INTO shop.orders (lines, total) VALUES ('{"(paid,2)"}', 2);
	INSERT INTO shop.notes VALUES (1);
	CREATE VIEW shop.open AS SELECT id, shop.twice(total) FROM shop.orders WHERE state = 'open';
	CREATE MATERIALIZED VIEW shop.counted AS SELECT count(*) FROM shop.open;
	ALTER DEFAULT PRIVILEGES IN SCHEMA shop GRANT SELECT ON TABLES TO reader;
	CREATE TEMP TABLE scratch ()`

func TestCopyOfADatabaseStandsAlone(t *testing.T) {
	server := harness.StartEddy(t)
	admin := server.Connect(t)
	admin.MustExec("CREATE ROLE reader")
	admin.MustExec("CREATE DATABASE model")
	model := in(server.Endpoint, "model").Connect(t)
	model.MustExec(templateSchema)
	// A constant that only looks like the ID of something that it stands beside must stay as it is.
	lookalike := model.Value("SELECT 'shop.orders_id_seq'::regclass::oid")
	model.MustExec("CREATE TABLE labels (s text DEFAULT '" + lookalike + "' || '/' || nextval('shop.orders_id_seq'))")
	model.MustExec("ENABLE CDC")
	model.MustExec("SCHEDULE 'tidy' EVERY 1 HOUR AS 'DELETE FROM shop.log'")
	model.MustExec("BEGIN; INSERT INTO shop.log (what) VALUES ('uncommitted')")

	admin.MustExec("CREATE DATABASE copy TEMPLATE model")
	admin.MustExec("DROP DATABASE model WITH (FORCE)")
	in(server.Endpoint, "copy").Connect(t).
		ExpectRows("SELECT state, lines, twice FROM shop.orders JOIN shop.open USING (id)", `open|{"(paid,2)"}|4`)
	server.Restart()

	copied := in(server.Endpoint, "copy").Connect(t)
	copied.ExpectRows("INSERT INTO shop.orders (total) VALUES (5) RETURNING id, state", "2|open")
	copied.ExpectRows("INSERT INTO labels DEFAULT VALUES RETURNING s", lookalike+"/3")
	copied.MustExec("INSERT INTO shop.notes VALUES (2); REFRESH MATERIALIZED VIEW shop.counted; CREATE TABLE shop.more ()")
	copied.ExpectRows("SELECT * FROM shop.notes ORDER BY id", "1|shop.orders", "2|shop.orders")
	copied.ExpectRows("SELECT * FROM shop.log", "1|INSERT", "3|INSERT")
	copied.ExpectRows("SELECT * FROM shop.counted", "2")
	copied.ExpectRows("SELECT id FROM shop.orders WHERE shop.twice(total) = 4 AND state = 'open'", "1")
	copied.ExpectRows("SELECT n_live_tup FROM pg_stat_user_tables WHERE relname = 'orders'", "2")
	copied.ExpectRows("SELECT has_table_privilege('reader', 'shop.more', 'SELECT')", "t")
	copied.ExpectRows("SELECT (SELECT count(*) FROM eddy.tasks), (SELECT count(*) FROM eddy.changes)", "0|0")
	copied.ExpectError("2BP01", "DROP COLLATION shop.german")
	copied.ExpectError("23505", "INSERT INTO shop.notes VALUES (1)")
	copied.ExpectError("23503", "INSERT INTO shop.notes VALUES (9)")
	copied.ExpectError("23514", "INSERT INTO shop.orders (total) VALUES (0)")
	copied.ExpectError("2BP01", "DROP FUNCTION shop.twice")
}

func TestCopyOfADatabaseKeepsItsSearchConfigurations(t *testing.T) {
	server := harness.StartEddy(t)
	admin := server.Connect(t)
	admin.MustExec("CREATE DATABASE model")
	in(server.Endpoint, "model").Connect(t).MustExec(`
		CREATE TEXT SEARCH CONFIGURATION mine (COPY = english);
		CREATE TABLE notes (body text, words tsvector GENERATED ALWAYS AS (to_tsvector('mine', body)) STORED);
		CREATE INDEX ON notes USING gin (to_tsvector('mine', body));
		CREATE TABLE choices (one regconfig DEFAULT 'mine', several regconfig[] DEFAULT '{mine,english}');
		INSERT INTO notes VALUES ('rats');
		INSERT INTO choices DEFAULT VALUES`)
	admin.MustExec("CREATE DATABASE copy TEMPLATE model")
	admin.MustExec("DROP DATABASE model WITH (FORCE)")

	copied := in(server.Endpoint, "copy").Connect(t)
	copied.MustExec("INSERT INTO notes VALUES ('a rat'); INSERT INTO choices DEFAULT VALUES")
	copied.ExpectRows("SELECT words FROM notes WHERE to_tsvector('mine', body) @@ 'rat' ORDER BY body", "'rat':2", "'rat':1")
	copied.ExpectRows("SELECT * FROM choices", "mine|{mine,english}", "mine|{mine,english}")
	copied.ExpectError("2BP01", "DROP TEXT SEARCH CONFIGURATION mine")
}

func TestDatabaseOptions(t *testing.T) {
	server := harness.StartEddy(t)
	admin := server.Connect(t)
	admin.MustExec("CREATE USER tester CREATEDB")
	admin.MustExec("CREATE DATABASE model CONNECTION LIMIT 1")
	asTester := server.As("tester", "")
	tester := asTester.Connect(t)
	tester.ExpectError("3D000", "CREATE DATABASE copy TEMPLATE missing")
	tester.ExpectError("42501", "CREATE DATABASE copy TEMPLATE model")
	tester.ExpectError("42501", "ALTER DATABASE model IS_TEMPLATE true")
	expectRefusal := func(code string) {
		t.Helper()
		if _, err := pgx.Connect(t.Context(), in(asTester, "model").URL()); harness.SQLState(err) != code {
			t.Errorf("connecting gave %v, and not %s", err, code)
		}
	}
	in(asTester, "model").Connect(t)
	expectRefusal("53300")

	admin.MustExec("ALTER DATABASE model IS_TEMPLATE true ALLOW_CONNECTIONS false CONNECTION LIMIT -1")
	expectRefusal("55000")
	admin.ExpectError("42809", "DROP DATABASE model")
	admin.ExpectError("22023", "ALTER DATABASE postgres ALLOW_CONNECTIONS false")
	tester.MustExec("CREATE DATABASE copy TEMPLATE model")
	tester.ExpectError("42P04", "ALTER DATABASE copy RENAME TO model")
	tester.MustExec("ALTER DATABASE copy RENAME TO run_1")
	admin.ExpectRows("SELECT datname, datistemplate, datallowconn, datconnlimit FROM pg_database ORDER BY 1",
		"model|t|f|-1", "postgres|f|t|-1", "run_1|f|t|-1")
}
