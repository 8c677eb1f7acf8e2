package changes

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/eddydb/eddy/server"
	"github.com/eddydb/eddy/tests/harness"
)

func TestDefinitionsThatChangeRowsAreLogged(t *testing.T) {
	_, conn := start(t, "INSERT INTO t VALUES (1, '5'), (2, NULL)")
	conn.MustExec("SUBSCRIBE (name = 'copy') TO t")
	const next = "SELECT table_name, op, key, old_row, new_row FROM eddy.consume('copy')"
	for _, step := range [][]string{
		{"ALTER TABLE t ALTER v TYPE varchar(9), ADD n int, ALTER v SET DEFAULT 'x', ADD CHECK (id > 0); CREATE INDEX ON t (v)"},
		{
			"ALTER TABLE t ALTER v TYPE bigint USING v::int * 100, ALTER v DROP DEFAULT",
			`t|update|{"id":1}|{"id":1,"v":"5","n":null}|{"id":1,"v":500,"n":null}`,
		},
		{
			"ALTER TABLE t DROP n, ADD w int DEFAULT 7",
			`t|update|{"id":1}|{"id":1,"v":500,"n":null}|{"id":1,"v":500,"w":7}`,
			`t|update|{"id":2}|{"id":2,"v":null,"n":null}|{"id":2,"v":null,"w":7}`,
		},
		{
			"ALTER TABLE t ALTER id TYPE int USING id + 1",
			"t|truncate|NULL|NULL|NULL", `t|insert|{"id":2}|NULL|{"id":2,"v":500,"w":7}`, `t|insert|{"id":3}|NULL|{"id":3,"v":null,"w":7}`,
		},
		{"BEGIN; SAVEPOINT s; ALTER TABLE t DROP w; ROLLBACK TO s; COMMIT"},
		{"DROP TABLE t", "t|truncate|NULL|NULL|NULL"},
		{"CREATE TABLE fresh AS SELECT 1 AS n; ALTER TABLE fresh RENAME TO t", `t|insert|NULL|NULL|{"n":1}`},
	} {
		conn.MustExec(step[0])
		conn.ExpectRows(next, step[1:]...)
	}
}

// Two rows may share a deferrable key for a while, so a copy that went by it would lose one.
func TestDeferrableKeyDoesNotIdentifyEvents(t *testing.T) {
	conn := harness.StartEddy(t).Connect(t)
	conn.MustExec("CREATE TABLE seat (id int PRIMARY KEY DEFERRABLE, who text); INSERT INTO seat VALUES (1, 'a'), (2, 'b')")
	conn.MustExec("ENABLE CDC")
	conn.MustExec("UPDATE seat SET id = 3 - id")
	conn.ExpectRows("SELECT key, old_row, new_row FROM eddy.changes ORDER BY seq",
		`NULL|{"id":1,"who":"a"}|{"id":2,"who":"a"}`, `NULL|{"id":2,"who":"b"}|{"id":1,"who":"b"}`)
}

func TestCaptureThatBeginsBeforeADefinitionCommits(t *testing.T) {
	server, conn := start(t, "INSERT INTO t VALUES (1, 'a')")
	conn.MustExec("BEGIN; ALTER TABLE t ADD w int DEFAULT 7")
	server.Connect(t).MustExec("ENABLE CDC")
	conn.MustExec("COMMIT")
	conn.ExpectRows(events, "1|t|truncate|NULL|NULL|NULL", `2|t|insert|{"id":1}|NULL|{"id":1,"v":"a","w":7}`)
}

func TestDefinitionsWakeTasks(t *testing.T) {
	_, conn := start(t, "INSERT INTO t VALUES (1, 'a'); CREATE TABLE audit (seq bigint, op text)")
	conn.MustExec(`SUBSCRIBE (name = 'audit') TO t; SCHEDULE 'audit' ON CHANGE OF t AS $$INSERT INTO audit SELECT seq, op
		FROM eddy.consume('audit')$$`)
	conn.MustExec("ALTER TABLE t ADD w int DEFAULT 7")
	conn.AwaitRows("SELECT op FROM audit ORDER BY seq", "update")
	conn.MustExec("DROP TABLE t")
	conn.AwaitRows("SELECT op FROM audit ORDER BY seq", "update", "truncate")
}

func TestConversionOfATableLargerThanMemory(t *testing.T) {
	conn := harness.StartEddy(t, harness.WithMemory(server.MinMemory)).Connect(t)
	conn.MustExec("CREATE TABLE t (id int PRIMARY KEY, v text); INSERT INTO t SELECT n, repeat('x', 20000) FROM generate_series(1, 500) n")
	conn.MustExec("ENABLE CDC")
	count := "FETCH SUBSCRIPTION " + conn.Value("SUBSCRIBE (snapshot = off) SELECT count(*) FROM eddy.changes")
	conn.MustExec(`BEGIN; ALTER TABLE t ADD a int DEFAULT 1; SAVEPOINT s; ALTER TABLE t ADD b int DEFAULT 2; ROLLBACK TO s;
		ALTER TABLE t RENAME TO u; DELETE FROM u WHERE id = 1; COMMIT`)
	conn.ExpectRows(`SELECT op, count(*), min(seq), sum(length(new_row->>'v')), count(new_row->'a'), count(new_row->'b'),
		count(*) FILTER (WHERE last_in_commit)
		FROM eddy.changes GROUP BY 1 ORDER BY 3`,
		"update|500|1|10000000|500|0|0", "truncate|1|501|NULL|0|0|0", "insert|500|502|10000000|500|0|0", "delete|1|1002|NULL|0|0|1")
	if got := conn.Rows(count); len(got) != 1 || got[0][3] != "[[1002]]" {
		t.Errorf("the live count got %q", got)
	}
}

// mirror is a reader's copy of tables: for each name, its rows by key. Rows without a key are counted instead.
type mirror map[string]map[string][]string

// canonical sorts a row's members and leaves out the null ones.
func canonical(t *testing.T, row string) string {
	var members map[string]json.RawMessage
	if err := json.Unmarshal([]byte(row), &members); err != nil {
		t.Fatal(err)
	}
	maps.DeleteFunc(members, func(_ string, value json.RawMessage) bool { return string(value) == "null" })
	sorted, _ := json.Marshal(members)
	return string(sorted)
}

// apply fails on any event that does not fit the copy as it stands.
func (m mirror) apply(t *testing.T, event []string) {
	table, op, key, before, after := event[0], event[1], event[2], event[3], event[4]
	if op == "truncate" || m[table] == nil {
		m[table] = map[string][]string{}
	}
	rows := m[table]
	if before != "NULL" {
		i := slices.Index(rows[key], canonical(t, before))
		if i < 0 {
			t.Fatalf("%q does not fit the copy's %q", event, rows[key])
		}
		rows[key] = slices.Delete(rows[key], i, i+1)
	}
	if after != "NULL" {
		if key != "NULL" && len(rows[key]) > 0 {
			t.Fatalf("%q overwrites the copy's %q", event, rows[key])
		}
		rows[key] = append(rows[key], canonical(t, after))
	}
}

// randomStatement names tables and columns that may not exist. No update moves a key.
func randomStatement(random *rand.Rand) string {
	pick := func(options ...string) string { return options[random.IntN(len(options))] }
	const create = `CREATE TABLE $t (id serial PRIMARY KEY, a int DEFAULT $n, m mood, p pair);
		INSERT INTO $t (m, p) SELECT unnest(enum_range(NULL::mood)), json_populate_record(NULL::pair, '{"a":1,"b":2,"c":3}')`
	statement := pick(
		create, create,
		"CREATE TABLE $t AS SELECT * FROM $u",
		"INSERT INTO $t (id) VALUES ($n), ($n + 1)", "INSERT INTO $t (id, a) VALUES ($n, 1)", "INSERT INTO $t DEFAULT VALUES",
		"UPDATE $t SET a = $n WHERE id::int % 2 = 0", "DELETE FROM $t WHERE id::int % 3 = 1",
		"ALTER TABLE $t ADD $c "+pick("int", "int DEFAULT $n", "serial", "int GENERATED ALWAYS AS IDENTITY",
			"text GENERATED ALWAYS AS (id::text) STORED", "float8 DEFAULT random()", "level"),
		"ALTER TABLE $t ALTER $c TYPE "+pick("bigint", "smallint", "text", "varchar(40)", "numeric(9, 2)", "int USING $c::int % 2",
			"jsonb USING to_jsonb($c)"),
		"ALTER TABLE $t ALTER id TYPE "+pick("int USING id::int + 1", "bigint"),
		"ALTER TABLE $t DROP $c CASCADE", "ALTER TABLE $t RENAME $c TO "+pick("a", "b", "c"),
		pick("ALTER TABLE $t DROP CONSTRAINT $u_pkey", "ALTER TABLE $t ADD PRIMARY KEY (id)", "ALTER TABLE $t ADD PRIMARY KEY (id, $c)"),
		"ALTER TYPE mood RENAME VALUE '"+pick("x", "y", "z")+"' TO '"+pick("x", "y", "z")+"'",
		"ALTER TYPE pair "+pick("ADD ATTRIBUTE $c int", "DROP ATTRIBUTE $c", "RENAME ATTRIBUTE $c TO "+pick("a", "b", "c")),
		pick("ALTER TABLE $t RENAME TO $u", "ALTER TABLE $t SET SCHEMA "+pick("public", "s", "r"), "ALTER SCHEMA s RENAME TO r",
			"ALTER SCHEMA r RENAME TO s"),
		pick("DROP TABLE $t", "TRUNCATE $t", "DROP SCHEMA s CASCADE; CREATE SCHEMA s",
			"DROP DOMAIN level CASCADE; CREATE DOMAIN level int DEFAULT 3"),
	)
	return strings.NewReplacer("$t", pick("t", "u"), "$u", pick("t", "u"), "$c", pick("a", "b", "c"), "$n",
		fmt.Sprint(random.IntN(50))).Replace(statement)
}

func TestMirrorStaysRightUnderRandomDefinitions(t *testing.T) {
	for seed := range uint64(4) {
		conn := harness.StartEddy(t).Connect(t)
		conn.MustExec(`ENABLE CDC; CREATE SCHEMA s; SET search_path = public, s, r;
			CREATE TYPE mood AS ENUM ('x', 'y'); CREATE TYPE pair AS (a int, b int); CREATE DOMAIN level int DEFAULT 3`)
		random := rand.New(rand.NewPCG(seed, 0))
		copied, seq := mirror{}, "0"
		for range 300 {
			sql := randomStatement(random)
			if random.IntN(4) == 0 {
				sql += "; " + randomStatement(random)
			}
			if _, err := conn.Try(sql); harness.SQLState(err) == "XX000" {
				t.Fatalf("%s: %v", sql, err)
			} else if err != nil {
				continue
			}
			for _, event := range conn.Rows("SELECT table_name, op, key, old_row, new_row, seq FROM eddy.changes_since(" + seq + ")") {
				copied.apply(t, event)
				seq = event[5]
			}
			for _, name := range []string{"t", "u", "s.t", "s.u", "r.t", "r.u"} {
				qualified := name
				if !strings.Contains(name, ".") {
					qualified = "public." + name
				}
				var want []string
				rows, _ := conn.TryRows("SELECT to_json(whole) FROM " + qualified + " whole") // none if it is missing
				for _, row := range rows {
					want = append(want, canonical(t, row[0]))
				}
				got := slices.Concat(slices.Collect(maps.Values(copied[name]))...)
				slices.Sort(got)
				slices.Sort(want)
				if !slices.Equal(got, want) {
					t.Fatalf("seed %d: after %s, the copy of %s is\n%q, want\n%q", seed, sql, name, got, want)
				}
			}
		}
		conn.ExpectRows("SELECT count(DISTINCT op), count(*) > 100 FROM eddy.changes", "4|t")
	}
}

func TestStartingAfterChangesThatWereNotCaptured(t *testing.T) {
	server, conn := start(t, "INSERT INTO t VALUES (1)")
	conn.ExpectError("55000", "SUBSCRIBE TO t AFTER 0")
	id := conn.Value("SUBSCRIBE TO t")
	conn.MustExec("INSERT INTO t VALUES (2)")
	conn.MustExec("UNSUBSCRIBE " + id)
	conn.MustExec("UNSUBSCRIBE " + conn.Value("SUBSCRIBE TO t AFTER 1")) // as nothing has changed meanwhile

	conn.MustExec("ALTER TABLE t ADD w int DEFAULT 7")
	server.Restart()
	conn = server.Connect(t)
	conn.ExpectError("55000", "SUBSCRIBE TO t AFTER 1")
	conn.MustExec("ENABLE CDC")
	conn.ExpectError("55000", "SUBSCRIBE TO t AFTER 1")
	conn.MustExec("INSERT INTO t VALUES (3), (4)")
	conn.ExpectError("55000", "SUBSCRIBE TO other, t AFTER 0")
	expectSeqs(t, conn, "FETCH SUBSCRIPTION "+conn.Value("SUBSCRIBE TO t AFTER 2"), "3")

	conn.MustExec("DISABLE CDC ON other")
	conn.MustExec("INSERT INTO other VALUES (1)")
	conn.ExpectError("55000", "FETCH SUBSCRIPTION "+conn.Value("SUBSCRIBE TO other")+" AFTER 2")
	conn.MustExec("SUBSCRIBE TO other AFTER " + conn.Value("SELECT eddy.cdc_latest_seq()"))
}
