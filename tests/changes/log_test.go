package changes

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/eddydb/eddy/server"
	"github.com/eddydb/eddy/tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

const events = "SELECT seq, table_name, op, key, old_row, new_row FROM eddy.changes"

func start(t *testing.T, setup string) (*harness.Eddy, *harness.Conn) {
	server := harness.StartEddy(t)
	conn := server.Connect(t)
	conn.MustExec("CREATE TABLE t (id int PRIMARY KEY, v text); CREATE TABLE other (n int)")
	conn.MustExec(setup)
	return server, conn
}

func TestEventsFollowStatements(t *testing.T) {
	_, conn := start(t, "INSERT INTO other VALUES (0)")
	conn.ExpectRows("SELECT eddy.cdc_enabled(), eddy.cdc_latest_seq(), count(*) FROM eddy.changes", "f|0|0")
	conn.MustExec("ENABLE CDC")
	conn.MustExec(`BEGIN; INSERT INTO t VALUES (1, 'a'); SET LOCAL eddy.actor = 'clerk'; UPDATE t SET id = 2;
		SAVEPOINT s; DELETE FROM other; ROLLBACK TO s; DELETE FROM t; COMMIT`)
	conn.ExpectError("23505", "INSERT INTO t VALUES (10), (11), (10)")
	conn.MustExec("BEGIN; INSERT INTO t VALUES (13); ROLLBACK; UPDATE other SET n = n; TRUNCATE t")
	conn.ExpectRows(events,
		`1|t|insert|{"id":1}|NULL|{"id":1,"v":"a"}`,
		`2|t|update|{"id":1}|{"id":1,"v":"a"}|{"id":2,"v":"a"}`,
		`3|t|delete|{"id":2}|{"id":2,"v":"a"}|NULL`,
		`4|other|update|NULL|{"n":0}|{"n":0}`,
		`5|t|truncate|NULL|NULL|NULL`)
	conn.ExpectRows("SELECT role_name, actor, last_in_commit FROM eddy.changes",
		"postgres|NULL|f", "postgres|clerk|f", "postgres|clerk|t", "postgres|NULL|f", "postgres|NULL|t")
	conn.ExpectRows("SELECT count(DISTINCT commit_seq), count(DISTINCT committed_at), eddy.cdc_enabled() FROM eddy.changes", "2|2|t")
	conn.ExpectRows("SELECT seq FROM eddy.changes WHERE seq > 1 AND op <> 'delete' ORDER BY seq DESC LIMIT 3", "5", "4", "2")
	conn.ExpectRows("EXPLAIN SELECT * FROM eddy.changes WHERE seq > 3 ORDER BY seq", "Index Scan using changes_pkey on changes (seq range)")
	conn.ExpectRows("SELECT seq FROM eddy.changes_since(3)", "4", "5")
	conn.ExpectRows("SELECT seq FROM eddy.changes_since(99)")
	conn.ExpectError("42501", "DELETE FROM eddy.changes")
}

func TestEventsKeepTheirColumns(t *testing.T) {
	server, conn := start(t, "ENABLE CDC ON t")
	conn.MustExec(`INSERT INTO t VALUES (1, '5'); ALTER TABLE t ADD w int DEFAULT 7; UPDATE t SET v = '6';
		ALTER TABLE t ALTER v TYPE int USING v::int, DROP w; ALTER TABLE t RENAME TO u; DELETE FROM u`)
	conn.MustExec("DROP TABLE u; CREATE TABLE t (x bool); INSERT INTO t VALUES (true); INSERT INTO other VALUES (1)")
	server.Restart()
	server.Connect(t).ExpectRows(events,
		`1|t|insert|{"id":1}|NULL|{"id":1,"v":"5"}`,
		`2|t|update|{"id":1}|{"id":1,"v":"5"}|{"id":1,"v":"5","w":7}`,
		`3|t|update|{"id":1}|{"id":1,"v":"5","w":7}|{"id":1,"v":"6","w":7}`,
		`4|t|update|{"id":1}|{"id":1,"v":"6","w":7}|{"id":1,"v":6}`,
		`5|t|truncate|NULL|NULL|NULL`,
		`6|u|insert|{"id":1}|NULL|{"id":1,"v":6}`,
		`7|u|delete|{"id":1}|{"id":1,"v":6}|NULL`,
		`8|t|insert|NULL|NULL|{"x":true}`)
}

func TestEventsKeepTheirTypes(t *testing.T) {
	server, conn := start(t, `CREATE TYPE mood AS ENUM ('calm', 'cross'); CREATE DOMAIN age AS int CHECK (VALUE > 0);
		CREATE TABLE pets (m mood PRIMARY KEY, past mood[], a age); ENABLE CDC`)
	conn.MustExec("INSERT INTO pets VALUES ('cross', '{calm}', 3)")
	conn.MustExec("ALTER TYPE mood ADD VALUE 'sleepy' BEFORE 'calm'")
	conn.MustExec("INSERT INTO pets VALUES ('sleepy', '{sleepy,cross}', 4)")
	conn.MustExec("DROP TABLE pets; DROP TYPE mood; DROP DOMAIN age")
	server.Restart()
	server.Connect(t).ExpectRows("SELECT new_row FROM eddy.changes WHERE op = 'insert'",
		`{"m":"cross","past":["calm"],"a":3}`, `{"m":"sleepy","past":["sleepy","cross"],"a":4}`)
}

func TestStateAtCommitCounts(t *testing.T) {
	server, conn := start(t, "BEGIN; ENABLE CDC; ROLLBACK")
	writer := server.Connect(t)
	writer.MustExec("BEGIN; INSERT INTO t VALUES (1)")
	conn.MustExec("INSERT INTO t VALUES (2)")
	conn.MustExec("ENABLE CDC; INSERT INTO t VALUES (3)")
	writer.MustExec("COMMIT; BEGIN; INSERT INTO t VALUES (4); INSERT INTO other VALUES (5)")
	conn.MustExec("DISABLE CDC ON t")
	writer.MustExec("COMMIT")
	conn.MustExec("ENABLE CDC ON t; CREATE TABLE late (n int); INSERT INTO late VALUES (6); INSERT INTO t VALUES (7)")
	conn.ExpectRows("SELECT coalesce(new_row->>'id', new_row->>'n') FROM eddy.changes", "3", "1", "5", "6", "7")
}

func TestTransactionsThatSpill(t *testing.T) {
	const fill = "INSERT INTO t SELECT n, repeat('x', 20000) FROM generate_series(1, 500) n"
	small := harness.StartEddy(t, harness.WithMemory(server.MinMemory))
	conn, writer := small.Connect(t), small.Connect(t)
	conn.MustExec("CREATE TABLE t (id int PRIMARY KEY, v text)")
	writer.MustExec("BEGIN; " + fill)
	conn.MustExec("ENABLE CDC")
	writer.ExpectError("54000", "COMMIT")
	writer.MustExec(fill + "; UPDATE t SET v = 'y'")
	conn.ExpectRows("SELECT op, count(*), min(seq), sum(length(new_row->>'v')) FROM eddy.changes GROUP BY 1 ORDER BY 1",
		"insert|500|1|10000000", "update|500|501|500")
}

func TestLatestSeqFollowsTheSnapshot(t *testing.T) {
	server, conn := start(t, "ENABLE CDC; INSERT INTO t VALUES (1)")
	const state = "SELECT eddy.cdc_latest_seq(), count(*) FROM t"
	conn.MustExec("BEGIN ISOLATION LEVEL REPEATABLE READ")
	conn.ExpectRows(state, "1|1")
	server.Connect(t).MustExec("INSERT INTO t VALUES (2); ENABLE CDC WITH (capacity = 5)")
	conn.ExpectRows(state, "1|1")
	conn.ExpectError("40001", "DISABLE CDC")
	conn.MustExec("ROLLBACK")
	conn.ExpectRows(state, "2|2")
}

const extent = "SELECT min(seq), max(seq) FROM eddy.changes"

func TestTrimming(t *testing.T) {
	_, conn := start(t, "ENABLE CDC WITH (capacity = 10)")
	quiet := conn.Value("SUBSCRIBE TO t")
	conn.MustExec("INSERT INTO other SELECT generate_series(1, 100)")
	conn.AwaitRows(extent, "91|100")
	if got := conn.ExpectError("55000", "SELECT * FROM eddy.changes_since(89)").Message; !strings.Contains(got, "91") {
		t.Errorf("%q does not name the oldest seq", got)
	}
	conn.ExpectRows("SELECT count(*) FROM eddy.changes_since(90)", "10")
	conn.ExpectRows("FETCH SUBSCRIPTION " + quiet)

	conn.MustExec("INSERT INTO t VALUES (1); INSERT INTO other SELECT generate_series(1, 100)")
	conn.AwaitRows(extent, "101|201")
	conn.MustExec("DISABLE CDC")
	conn.ExpectRows(extent, "101|201")
	expectSeqs(t, conn, "FETCH SUBSCRIPTION "+quiet, "101")
	conn.AwaitRows(extent, "NULL|NULL")
	conn.MustExec("INSERT INTO t VALUES (2); UNSUBSCRIBE " + quiet + "; ENABLE CDC; INSERT INTO t VALUES (3)")
	conn.ExpectRows(extent, "202|203")
	conn.MustExec("DISABLE CDC")
	conn.ExpectRows("SELECT count(*), eddy.cdc_latest_seq(), eddy.cdc_enabled() FROM eddy.changes", "0|203|f")
}

func TestReaderPastTheByteLimitIsTold(t *testing.T) {
	_, conn := start(t, "ENABLE CDC WITH (max_bytes = 5000)")
	dead, quiet := conn.Value("SUBSCRIBE TO t"), conn.Value("SUBSCRIBE TO other")
	conn.MustExec("INSERT INTO t SELECT n, repeat('x', 1000) FROM generate_series(1, 50) n")
	conn.AwaitRows(extent, "47|50")
	for _, sql := range []string{"FETCH SUBSCRIPTION " + dead, "SELECT * FROM eddy.consume(" + dead + ")", "SUBSCRIBE TO t AFTER 45"} {
		conn.ExpectError("55000", sql)
	}
	conn.ExpectRows("SELECT id, last_error LIKE '%47' FROM eddy.subscriptions", dead+"|t", quiet+"|NULL")
	conn.ExpectRows("FETCH SUBSCRIPTION " + quiet)
	expectSeqs(t, conn, "FETCH SUBSCRIPTION "+dead+" AFTER 48", "49", "50")
}

func TestQueryOverTheLogIsLive(t *testing.T) {
	_, conn := start(t, "ENABLE CDC")
	fetch := "FETCH SUBSCRIPTION " + conn.Value("SUBSCRIBE SELECT count(*) FROM eddy.changes")
	conn.MustExec("INSERT INTO t VALUES (1), (2)")
	conn.MustExec("DISABLE CDC")
	var got []string
	for _, row := range conn.Rows(fetch) {
		got = append(got, row[3])
	}
	if want := "[[0]] [[2]] [[0]]"; strings.Join(got, " ") != want {
		t.Errorf("got %q, want %s", got, want)
	}
}

func TestBadStatements(t *testing.T) {
	_, conn := start(t, "SUBSCRIBE (name = 'rows') TO t; SUBSCRIBE SELECT 1")
	for sql, code := range map[string]string{
		"ENABLE CDC ON missing":                          "42P01",
		"ENABLE CDC ON eddy.changes":                     "42501",
		"ENABLE CDC WITH (capacity = 0)":                 "22023",
		"ENABLE CDC WITH (size = 1)":                     "42601",
		"BEGIN READ ONLY; ENABLE CDC":                    "25006",
		"BEGIN READ ONLY; SELECT * FROM eddy.consume(1)": "25006",
		"SUBSCRIBE (format = objects) TO t":              "42601",
		"SUBSCRIBE (name = 'rows') TO other":             "42710",
		"SUBSCRIBE TO t AFTER 1":                         "22023",
		"SUBSCRIBE SELECT * FROM eddy.consume(1)":        "0A000",
		"FETCH SUBSCRIPTION 1 AFTER 1":                   "22023",
		"FETCH SUBSCRIPTION 1 AS DIFFS":                  "42809",
		"FETCH SUBSCRIPTION 1 AS ROWS":                   "42809",
		"FETCH SUBSCRIPTION 2 AS CHANGES":                "42809",
		"SELECT * FROM eddy.consume(2)":                  "42809",
		"SELECT * FROM eddy.consume('missing')":          "42704",
		"SELECT * FROM eddy.consume(1, -1)":              "22023",
		"SELECT * FROM eddy.changes_since(NULL)":         "22004",
	} {
		conn.ExpectError(code, sql)
		conn.MustExec("ROLLBACK")
	}
	conn.ExpectError("42809", "FETCH SUBSCRIPTION $1", 1)
}

func TestAuditTrailInTheManual(t *testing.T) {
	page, err := os.ReadFile("../../docs/changes.md")
	if err != nil {
		t.Fatal(err)
	}
	_, example, _ := strings.Cut(string(page), "## Example")
	conn := harness.StartEddy(t).Connect(t)
	for _, block := range regexp.MustCompile("(?s)```sql\n(.*?)```").FindAllStringSubmatch(example, -1) {
		conn.MustExec(block[1])
	}
	conn.AwaitRows("SELECT actor, op, before, after FROM audit ORDER BY seq",
		`teller 7|insert|NULL|{"id":1,"balance":100}`, `teller 7|update|{"id":1,"balance":100}|{"id":1,"balance":70}`)
}
