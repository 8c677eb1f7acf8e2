package catalogs

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/eddydb/eddy/tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// loaded connects to a server and runs a script of testdata there.
func loaded(t *testing.T, server harness.Endpoint, script string) *harness.Conn {
	t.Helper()
	text, err := os.ReadFile("testdata/" + script)
	if err != nil {
		t.Fatal(err)
	}
	conn := server.Connect(t)
	for statement := range strings.SplitSeq(string(text), ";\n") {
		conn.MustExec(statement)
	}
	return conn
}

func column(conn *harness.Conn, sql string) (values []string) {
	for _, row := range conn.Rows(sql) {
		values = append(values, row[0])
	}
	return values
}

const systemRelations = `SELECT oid::regclass FROM pg_class
	WHERE relkind IN ('r', 'v') AND relnamespace IN ('pg_catalog'::regnamespace, 'information_schema'::regnamespace)`

func TestEveryRelationHasTheColumnsThatItLists(t *testing.T) {
	conn := loaded(t, harness.StartEddy(t).Endpoint, "shop.sql")
	for _, relation := range conn.Rows(`SELECT oid::regclass, oid FROM pg_class WHERE relkind IN ('r', 'v')`) {
		result := conn.PgConn().ExecParams(t.Context(), "SELECT * FROM "+relation[0], nil, nil, nil, nil)
		var described []string
		for _, field := range result.FieldDescriptions() {
			described = append(described, fmt.Sprint(field.TableOID, "|", field.TableAttributeNumber, "|", field.Name, "|",
				field.DataTypeOID))
		}
		if err := result.Read().Err; err != nil {
			t.Fatalf("%s: %v", relation[0], err)
		}
		conn.ExpectRows(`
			SELECT attrelid, attnum, attname, coalesce(nullif(typbasetype, 0), t.oid) FROM pg_attribute JOIN pg_type t ON t.oid = atttypid
			WHERE attrelid = `+relation[1]+` AND attnum > 0 ORDER BY attnum`, described...)
	}
}

func TestSettingsThatToolsAskFor(t *testing.T) {
	eddy := harness.StartEddy(t)
	conn := eddy.Connect(t)
	conn.ExpectRows("SELECT '127.0.0.1:' || current_setting('port'), current_setting('max_connections'), current_setting('ssl')",
		eddy.Addr+"|10000|off")
	conn.MustExec("SET default_with_oids = false; SET lc_messages = 'C'; SET join_collapse_limit = 1")
	conn.ExpectError("55P02", "SET max_connections = 1")
	conn.ExpectError("42704", "SET misspelt = 1")
	for _, sql := range []string{
		"SET default_with_oids = true", "SET lc_time = 'de_DE'", "SET log_statement = 'all'", "SHOW shared_buffers",
	} {
		conn.ExpectError("0A000", sql)
	}
}

func TestResultsNameTheirColumns(t *testing.T) {
	harness.OnEachServer(t, func(t *testing.T, server harness.Endpoint) {
		conn := server.Connect(t)
		conn.MustExec(`CREATE TABLE t (gone int, a int, b int); ALTER TABLE t DROP gone;
			CREATE VIEW v AS SELECT b, b AS again, a + 1 AS more FROM t`)
		for sql, want := range map[string]string{
			"SELECT b, a, a + 1 FROM t":                    "t.3 t.2 -.0",
			"SELECT more, again, b FROM v":                 "v.3 v.2 v.1",
			"SELECT x FROM (SELECT a FROM t) s (x)":        "t.2",
			"SELECT a, count(*) FROM t GROUP BY a":         "t.2 -.0",
			"SELECT a FROM t UNION SELECT b FROM t":        "-.0",
			"WITH w AS (SELECT b FROM t) SELECT b FROM w":  "t.3",
			"UPDATE t SET a = 1 RETURNING b":               "t.3",
			"SELECT t.a, v.b FROM t LEFT JOIN v USING (b)": "t.2 v.1",
		} {
			description, err := conn.PgConn().Prepare(t.Context(), "", sql, nil)
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, field := range description.Fields {
				got = append(got, conn.Value(fmt.Sprintf("SELECT %d::regclass || '.%d'", field.TableOID, field.TableAttributeNumber)))
			}
			if strings.Join(got, " ") != want {
				t.Errorf("%s: got %q, want %q", sql, got, want)
			}
		}
	})
}

func TestKeysAreUniqueAndReferencesHold(t *testing.T) {
	conn := loaded(t, harness.StartEddy(t).Endpoint, "shop.sql")
	conn.MustExec(`CREATE TEMP TABLE scratch (id serial PRIMARY KEY); CREATE TABLE _notes (); CREATE TABLE ` +
		strings.Repeat("x", 63) + ` ()`)
	keys := conn.Rows(`SELECT indrelid::regclass, (SELECT string_agg(attname, ', ') FROM pg_attribute WHERE attrelid = indexrelid)
		FROM pg_index WHERE indisunique AND indrelid < 16384`)
	if len(keys) < 100 {
		t.Fatalf("the catalogs have only %d keys", len(keys))
	}
	conn.MustExec("SET eddy.rewrites = off")
	for _, key := range keys {
		conn.ExpectRows(fmt.Sprintf("SELECT %[2]s FROM %[1]s GROUP BY %[2]s HAVING count(*) > 1", key[0], key[1]))
	}
	conn.MustExec("RESET eddy.rewrites")
	for _, reference := range strings.Fields(`
		pg_class.relnamespace:pg_namespace pg_class.reltype:pg_type pg_class.relam:pg_am pg_class.relowner:pg_roles
		pg_attribute.attrelid:pg_class pg_attribute.attcollation:pg_collation pg_type.typelem:pg_type pg_type.typarray:pg_type
			pg_type.typrelid:pg_class
		pg_type.typinput:pg_proc pg_index.indexrelid:pg_class pg_constraint.conindid:pg_class pg_constraint.confrelid:pg_class
		pg_proc.prorettype:pg_type pg_proc.pronamespace:pg_namespace pg_operator.oprleft:pg_type pg_cast.casttarget:pg_type
			pg_opclass.opcintype:pg_type`) {
		from, to, _ := strings.Cut(reference, ":")
		table, _, _ := strings.Cut(from, ".")
		conn.ExpectRows(fmt.Sprintf("SELECT %[1]s FROM %[2]s WHERE %[1]s <> 0 AND %[1]s NOT IN (SELECT oid FROM %[3]s)", from, table, to))
	}
	for _, class := range column(conn, "SELECT classid::regclass FROM pg_depend UNION SELECT refclassid::regclass FROM pg_depend") {
		conn.ExpectRows(fmt.Sprintf(`SELECT objid FROM pg_depend WHERE classid = '%[1]s'::regclass
			UNION SELECT refobjid FROM pg_depend WHERE refclassid = '%[1]s'::regclass EXCEPT SELECT oid FROM %[1]s`, class))
	}
}

func TestIndexesFindWhatScansDo(t *testing.T) {
	server := harness.StartEddy(t).Endpoint
	conn, plain := loaded(t, server, "shop.sql"), server.Connect(t)
	plain.MustExec("SET eddy.indexes = off")
	for _, key := range conn.Rows(`SELECT DISTINCT indrelid::regclass, attname FROM pg_index JOIN pg_attribute ON attrelid = indexrelid
		AND attnum = 1 WHERE indrelid < 16384`) {
		values := column(conn, fmt.Sprintf("SELECT quote_literal(%[2]s) FROM %[1]s ORDER BY %[2]s", key[0], key[1]))
		if len(values) == 0 {
			continue
		}
		for _, test := range []string{
			"= %[1]s", "< %[1]s", ">= %[1]s", "IN (%[1]s, %[2]s)", "BETWEEN %[2]s AND %[1]s", "BETWEEN %[1]s AND %[2]s",
		} {
			sql := fmt.Sprintf("SELECT %[2]s FROM %[1]s WHERE %[2]s %[3]s ORDER BY 1 DESC", key[0], key[1],
				fmt.Sprintf(test+"%.0[2]s", values[len(values)/2], values[0]))
			conn.ExpectRows(sql, column(plain, sql)...)
		}
	}
}

func TestEachTransactionAndDatabaseSeesItsOwn(t *testing.T) {
	harness.OnEachServer(t, func(t *testing.T, server harness.Endpoint) {
		const listed = "SELECT relname FROM pg_class WHERE relnamespace = 'public'::regnamespace ORDER BY 1"
		writer, reader := server.Connect(t), server.Connect(t)
		writer.MustExec("BEGIN; CREATE TABLE a (n int CHECK (n > 0))")
		writer.ExpectRows(listed, "a")
		reader.ExpectRows(listed)
		writer.MustExec("COMMIT")
		reader.ExpectRows(listed, "a")

		const check = "SELECT oid FROM pg_constraint WHERE conname = 'a_n_check'"
		oid := reader.Value(check)
		writer.MustExec("CREATE TABLE b (n int CHECK (n > 0))")
		reader.ExpectRows(check, oid)

		other := harness.Endpoint{Addr: server.Addr, Database: "beside_" + server.Database}
		writer.MustExec("CREATE DATABASE " + other.Database)
		outsider := other.Connect(t)
		outsider.ExpectRows(listed)
		outsider.ExpectRows(fmt.Sprintf("SELECT pg_get_constraintdef(%s), pg_table_is_visible(%s)", oid,
			reader.Value("SELECT 'a'::regclass::oid")), "NULL|NULL")
	})
}

func TestCatalogsCannotBeChangedOrFollowed(t *testing.T) {
	conn := harness.StartEddy(t).Connect(t)
	conn.MustExec("CREATE VIEW classes AS SELECT relname FROM pg_class")
	for _, sql := range []string{
		"DELETE FROM pg_class", "UPDATE pg_class SET relname = 'x'", "INSERT INTO pg_inherits DEFAULT VALUES", "TRUNCATE pg_class",
		"DELETE FROM classes",
		"DROP TABLE pg_class", "DROP VIEW pg_tables", "DROP INDEX pg_class_tblspc_relfilenode_index", "ALTER TABLE pg_class ADD x int",
		"ALTER TABLE pg_class RENAME TO x",
		"ALTER INDEX pg_class_oid_index RENAME TO x", "CREATE INDEX ON pg_class (relkind)", "COMMENT ON TABLE pg_class IS 'x'",
		"CREATE TABLE pg_catalog.t ()",
		"CREATE TABLE t (c oid REFERENCES pg_class)", "COPY pg_class FROM STDIN", "DELETE FROM information_schema.tables",
		"ALTER TABLE pg_class SET SCHEMA public",
		"DROP DOMAIN information_schema.yes_or_no", "ALTER DOMAIN information_schema.yes_or_no SET NOT NULL",
		"ALTER TYPE information_schema.yes_or_no RENAME TO x",
		"COMMENT ON DOMAIN information_schema.yes_or_no IS 'x'", "ALTER DOMAIN information_schema.yes_or_no SET SCHEMA public",
		"COMMENT ON INDEX pg_class_oid_index IS 'x'",
		"COMMENT ON COLUMN pg_class.oid IS 'x'", "CREATE SEQUENCE s OWNED BY pg_class.oid", "ALTER VIEW pg_tables RENAME TO x",
	} {
		if _, err := conn.Try(sql); harness.SQLState(err) != "42501" {
			t.Errorf("%s: got %v, want 42501", sql, err)
		}
	}
	for _, sql := range []string{
		"SUBSCRIBE SELECT relname FROM pg_class", "SUBSCRIBE SELECT * FROM classes", "SELECT ctid FROM pg_class",
		"SUBSCRIBE SELECT * FROM pg_locks",
	} {
		conn.ExpectError("0A000", sql)
	}
}

func TestCopiesAndViewsOfCatalogsOutliveARestart(t *testing.T) {
	eddy := harness.StartEddy(t)
	conn := loaded(t, eddy.Endpoint, "shop.sql")
	relations := column(conn, systemRelations)
	var script strings.Builder
	for i, relation := range relations {
		fmt.Fprintf(&script, "CREATE VIEW view%d AS TABLE %s;", i, relation)
	}
	conn.MustExec(script.String() + "CREATE TABLE attributes AS TABLE pg_attribute; CREATE TABLE defaults AS TABLE pg_attrdef")
	conn.MustExec("CREATE TABLE kept AS SELECT indkey, indclass, indpred IS NULL AS whole FROM pg_index " +
		"WHERE indexrelid = 'recent'::regclass")
	kept := strings.Join(conn.Rows("TABLE kept")[0], "|")
	eddy.Restart()
	conn = eddy.Connect(t)
	conn.ExpectRows("TABLE kept", kept)
	conn.ExpectRows("SELECT attnum, attmissingval, pg_get_expr(adbin, adrelid) FROM attributes JOIN defaults "+
		"ON (adrelid, adnum) = (attrelid, attnum) WHERE attname = 'active'", "13|NULL|true")
	for i, relation := range relations {
		conn.ExpectRows(fmt.Sprintf("SELECT count(*) FROM (TABLE view%d LIMIT 1) v", i),
			conn.Value("SELECT count(*) FROM (TABLE "+relation+" LIMIT 1) r"))
	}
}

func TestSizes(t *testing.T) {
	conn := harness.StartEddy(t).Connect(t)
	conn.MustExec("CREATE TABLE t (id int PRIMARY KEY, body text); CREATE INDEX by_body ON t (body)")
	conn.ExpectRows("SELECT pg_total_relation_size('t'), pg_table_size(1), pg_table_size('pg_class')", "0|NULL|0")
	conn.MustExec("INSERT INTO t SELECT n, repeat('x', 1000) FROM generate_series(1, 100) n")
	conn.ExpectRows(`SELECT pg_table_size('t') / 10000, pg_relation_size('by_body') = pg_indexes_size('t'), pg_indexes_size('t') / 10000,
		pg_relation_size('t_pkey'),
		pg_total_relation_size('t') = pg_table_size('t') + pg_indexes_size('t'), pg_database_size('postgres') =
			pg_total_relation_size('t')`, "10|t|10|0|t|t")
	conn.ExpectRows("SELECT relname, n_live_tup, seq_scan FROM pg_stat_user_tables", "t|100|NULL")
	conn.MustExec("DROP INDEX by_body; INSERT INTO t SELECT n, repeat('x', 1 << 20) FROM generate_series(101, 120) n")
	conn.ExpectRows("SELECT pg_table_size('t') >> 20 BETWEEN 16 AND 21", "t")
	conn.ExpectError("3D000", "SELECT pg_database_size('nowhere')")
}

// renames change nearly every name that the views of views.sql know.
const renames = `ALTER TABLE b RENAME TO r; ALTER TABLE a RENAME t TO title; ALTER TABLE a RENAME id TO "order"; ALTER TABLE a ADD a_id int;
	ALTER TABLE a ADD t int;
	ALTER TYPE pair RENAME TO couple; ALTER SEQUENCE counter RENAME TO tally; CREATE SCHEMA far; ALTER TABLE r SET SCHEMA far`

// standardJSON is what only PostgreSQL 16 reads.
const standardJSON = `
	CREATE VIEW standard AS SELECT JSON_OBJECT('k': id + 1, '$1' VALUE t ABSENT ON NULL RETURNING jsonb) AS o, JSON_ARRAY(id, t) AS l,
	t || '1' IS JSON SCALAR AS valid, (SELECT JSON_ARRAYAGG(id ORDER BY id DESC) FROM b) AS ids,
	JSON_ARRAY(SELECT b.t || ' SELECT $1' FROM b WHERE a_id >= a.id ORDER BY id DESC RETURNING jsonb) AS texts,
	JSON_ARRAY(WITH w AS (SELECT id FROM b) (SELECT id FROM w ORDER BY 1 LIMIT 1) UNION ALL VALUES (7)) AS mixed,
	JSON_ARRAY(SELECT JSON_ARRAY(VALUES (a.id))::text FROM b FORMAT JSON) AS nested,
	JSON_OBJECT() AS bare, JSON_ARRAY() AS empty, JSON_ARRAY(NULL, t FORMAT JSON, (SELECT 1) NULL ON NULL RETURNING word) AS formatted,
	JSON_OBJECT(id + 1: j WITH UNIQUE KEYS RETURNING bytea) AS bytes, '{"a": 1, "a": 2}' IS NOT JSON WITH UNIQUE KEYS AS repeats,
	JSON_OBJECTAGG(t: f ABSENT ON NULL) FILTER (WHERE NOT ok) OVER (ORDER BY id) AS pairs, JSON_ARRAYAGG(f NULL ON NULL) OVER () AS gaps
		FROM a`

func TestViewDefinitionsMeanTheSame(t *testing.T) {
	conn := loaded(t, harness.StartEddy(t).Endpoint, "views.sql")
	conn.MustExec(standardJSON)
	rowsOf := func(sql string) []string {
		conn.MustExec("SELECT setval(oid, 1) FROM pg_class WHERE relkind = 'S'")
		return slices.Sorted(slices.Values(column(conn, "SELECT to_jsonb(result) - 'here' - 'today' - 'whole' FROM ("+sql+") result")))
	}
	for _, change := range []string{"", renames} {
		conn.MustExec(change)
		for _, view := range conn.Rows(`SELECT relname, pg_get_viewdef(oid), pg_get_viewdef(oid, true) FROM pg_class WHERE relkind = 'v'
			AND oid >= 16384`) {
			for _, definition := range view[1:] {
				got, want := rowsOf(strings.TrimSuffix(definition, ";")), rowsOf("TABLE "+view[0])
				if !slices.Equal(got, want) {
					t.Errorf("%s gives %q, and its definition %q:\n%s", view[0], want, got, definition)
				}
			}
		}
	}
}
