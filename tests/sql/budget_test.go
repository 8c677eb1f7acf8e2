package sql

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/cockroachdb/pebble/vfs"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/eddydb/eddy/server"
	"github.com/eddydb/eddy/sql/memory"
	"github.com/eddydb/eddy/tests/harness"
)

// scratchCounter counts the scratch files that are made.
type scratchCounter struct {
	vfs.FS
	made atomic.Int64
}

func (c *scratchCounter) Create(name string) (vfs.File, error) {
	if c.PathBase(c.PathDir(name)) == "scratch" {
		c.made.Add(1)
	}
	return c.FS.Create(name)
}

// tightServer has a small budget, of which a test can take away what users that spill would get.
type tightServer struct {
	*harness.Eddy
	budget *memory.Pool
	disk   *scratchCounter
	taken  int
}

func startTight(t *testing.T) *tightServer {
	s := &tightServer{budget: memory.NewBudget(8 << 20), disk: &scratchCounter{FS: vfs.NewMem()}}
	s.Eddy = harness.StartEddy(t, harness.WithFS(s.disk), func(config *server.Config) { config.Budget = s.budget })
	return s
}

// leave takes all but so many bytes of the three quarters that users who spill share.
func (s *tightServer) leave(bytes int) {
	s.budget.Record(-s.taken)
	s.taken = int(s.budget.Limit())/4*3 - bytes
	s.budget.Record(s.taken)
}

// expectAllBack waits, because a commit stays in the budget until its listeners have had it, which is after the client's answer.
func (s *tightServer) expectAllBack(t *testing.T, after string) {
	t.Helper()
	harness.Eventually(t, "all memory to come back after "+after, func() bool { return s.budget.Used() == int64(s.taken) })
	files, _ := s.disk.List(s.disk.PathJoin("data", "scratch"))
	if len(files) > 0 {
		t.Fatalf("%d files are left after %s", len(files), after)
	}
}

// randomTables has repeated keys, NULLs, floats whose sum depends on their order, and equal numerics that print differently.
func randomTables(random *rand.Rand) string {
	orNull := func(value string) string {
		if random.IntN(20) == 0 {
			return "NULL"
		}
		return value
	}
	var script strings.Builder
	for _, table := range []string{"a", "b"} {
		rows := make([]string, 1500)
		for id := range rows {
			rows[id] = fmt.Sprintf("(%d, %s, %s, %s, %s, %s)", id,
				orNull(fmt.Sprint(random.IntN(1200))),
				orNull(fmt.Sprint(random.IntN(7))),
				orNull(fmt.Sprintf("'%s%d'", strings.Repeat("long prefix ", random.IntN(3)), random.IntN(600))),
				orNull(fmt.Sprint(random.NormFloat64()*1e9)),
				orNull(fmt.Sprintf("%.*f", random.IntN(3), float64(random.IntN(900)-450))))
		}
		fmt.Fprintf(&script, "CREATE TABLE %s (id int PRIMARY KEY, k int, few int, s text, f float8, n numeric);", table)
		fmt.Fprintf(&script, "INSERT INTO %s VALUES %s;", table, strings.Join(rows, ", "))
	}
	return script.String()
}

// None of these has ORDER BY unless that is its subject: a spill must not even change the order.
var spillingQueries = []string{
	"SELECT * FROM a ORDER BY k",
	"SELECT * FROM a ORDER BY few DESC, s NULLS FIRST, n DESC NULLS LAST",
	"SELECT id FROM a ORDER BY ARRAY[few, k] DESC, ROW(s, n), to_jsonb(f), k * interval '1 hour'",
	"SELECT * FROM a ORDER BY few, s LIMIT 600 OFFSET 50",
	"SELECT * FROM a JOIN b USING (k)",
	"SELECT * FROM a JOIN b ON a.n = b.n AND a.few = b.few AND a.f < b.f",
	"SELECT * FROM a LEFT JOIN b ON a.s = b.s AND b.few > 2",
	"SELECT * FROM a RIGHT JOIN b ON a.k = b.k AND a.few > b.few",
	"SELECT * FROM a FULL JOIN b ON a.k = b.k AND a.few <> b.few",
	"SELECT * FROM (SELECT * FROM a WHERE k < 0) a FULL JOIN b USING (k)",
	"SELECT * FROM (SELECT * FROM a WHERE id < 3) a FULL JOIN b ON true",
	"SELECT * FROM (SELECT * FROM a WHERE id < 20) a LEFT JOIN b ON a.k > b.k * 20",
	"SELECT a.id, b.* FROM (SELECT * FROM a WHERE id < 5) a LEFT JOIN b ON a.few % 2 = b.few % 2",
	"SELECT * FROM a JOIN b USING (k) JOIN a c ON c.s = b.s LIMIT 700",
	"SELECT * FROM a WHERE EXISTS (SELECT FROM b WHERE b.k = a.k)",
	"SELECT * FROM a WHERE NOT EXISTS (SELECT FROM b WHERE b.k = a.k AND b.f > a.f)",
	"SELECT k, count(*), sum(f), avg(n), count(*) FILTER (WHERE few > 3) FROM a GROUP BY k",
	"SELECT n, s, max(s), array_agg(id), string_agg(s, ',' ORDER BY few DESC) FROM a GROUP BY n, s",
	"SELECT few, array_agg(a), jsonb_agg(s) FROM a GROUP BY few",
	"SELECT few, count(DISTINCT k), array_agg(DISTINCT n ORDER BY n DESC), " +
		"sum(f ORDER BY s) FILTER (WHERE k > 9), sum(f) FROM a GROUP BY few",
	"SELECT count(DISTINCT s), sum(DISTINCT n), string_agg(s, '') FROM a",
	"SELECT percentile_cont(ARRAY[0.1, 0.5]) WITHIN GROUP (ORDER BY f), mode() WITHIN GROUP (ORDER BY s), " +
		"dense_rank(500) WITHIN GROUP (ORDER BY k DESC) FROM a",
	"SELECT k, percentile_disc(k / 1200.0) WITHIN GROUP (ORDER BY f) FROM a GROUP BY k",
	"SELECT k, few, s, GROUPING(k, few, s), sum(f), count(*) FROM a GROUP BY CUBE (k, few, s)",
	"SELECT k, few, count(DISTINCT s), min(s) FROM a GROUP BY GROUPING SETS ((k), (), (few, k), (k))",
	"SELECT DISTINCT n, few FROM a",
	"SELECT DISTINCT ON (k) * FROM a ORDER BY k DESC, f",
	"SELECT n FROM a UNION SELECT n FROM b",
	"SELECT k FROM a INTERSECT SELECT k FROM b",
	"SELECT k FROM a INTERSECT ALL SELECT k FROM b",
	"SELECT s FROM a EXCEPT SELECT s FROM b",
	"SELECT s FROM a EXCEPT ALL SELECT s FROM b",
	"SELECT k IN (SELECT k FROM b), s NOT IN (SELECT s FROM b WHERE s IS NOT NULL) FROM a",
	"SELECT (k, s) IN (SELECT k, s FROM b WHERE k + length(s) > 0 OR id < 9) FROM a WHERE id < 200",
	"SELECT (SELECT string_agg(b.s, '') FROM b WHERE b.k = a.k) FROM a",
	"WITH kept AS MATERIALIZED (SELECT * FROM a) SELECT * FROM kept UNION ALL SELECT * FROM kept",
	"WITH RECURSIVE r AS (SELECT id, 0 AS depth FROM a UNION SELECT id / 2, least(depth + 1, 3) FROM r) SELECT * FROM r",
	"SELECT lag(s, 700) OVER w, lead(n) OVER w, dense_rank() OVER w, first_value(f) OVER w, sum(f) OVER w FROM a WINDOW w AS (ORDER BY k)",
	"SELECT max(s) OVER w, sum(n) OVER w FROM a WINDOW w AS (ORDER BY id ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING)",
	"SELECT count(*) OVER (PARTITION BY few % 2 ORDER BY k RANGE BETWEEN 50 PRECEDING AND 9 FOLLOWING EXCLUDE TIES), * FROM a",
	"SELECT array_agg(id) OVER (ORDER BY k GROUPS 2 PRECEDING) FROM a",
	"UPDATE a SET f = b.f FROM b WHERE a.k = b.k RETURNING *",
	"UPDATE a SET id = id + 5000 RETURNING id",
	"DELETE FROM a USING b WHERE a.s = b.s RETURNING *",
	"INSERT INTO a SELECT * FROM b ON CONFLICT (id) DO UPDATE SET s = excluded.s RETURNING *",
	"SELECT * FROM a JOIN b USING (k) FOR UPDATE OF a",
}

func TestSpillingChangesNoResult(t *testing.T) {
	tight := startTight(t)
	spilling := tight.Connect(t)
	roomy := harness.StartEddy(t).Connect(t)
	tables := randomTables(rand.New(rand.NewPCG(14, 5)))
	spilling.MustExec(tables)
	roomy.MustExec(tables)
	rolledBack := func(conn *harness.Conn, sql string) [][]string {
		conn.MustExec("BEGIN")
		defer conn.MustExec("ROLLBACK")
		return conn.Rows(sql)
	}
	for _, sql := range spillingQueries {
		want := rolledBack(roomy, sql)
		before := tight.disk.made.Load()
		for _, room := range []int{0, 200 << 10} {
			tight.leave(room)
			if got := rolledBack(spilling, sql); !slices.EqualFunc(got, want, slices.Equal) {
				t.Errorf("with %d bytes of room, %s gives %d rows that differ from the %d in memory", room, sql, len(got), len(want))
			}
			tight.expectAllBack(t, sql)
		}
		if tight.disk.made.Load() == before {
			t.Errorf("%s did not spill", sql)
		}
	}
}

func TestMemoryComesBackHoweverAStatementEnds(t *testing.T) {
	tight := startTight(t)
	conn := tight.Connect(t)
	conn.MustExec(randomTables(rand.New(rand.NewPCG(14, 6))))
	tight.leave(0)
	for _, sql := range spillingQueries {
		if !strings.HasPrefix(sql, "SELECT") && !strings.HasPrefix(sql, "WITH") {
			continue
		}
		conn.ExpectError("22012", "SELECT q, 1 / (random() * 0)::int FROM ("+sql+" ) q")
		tight.expectAllBack(t, "an error in "+sql)
		conn.MustExec("BEGIN; DECLARE c CURSOR FOR " + sql + "; FETCH c; COMMIT")
		tight.expectAllBack(t, "a cursor over "+sql)
	}
	conn.MustExec("SET statement_timeout = 30")
	for _, sql := range []string{
		"SELECT n FROM " + endless + " ORDER BY -n",
		"SELECT n, count(DISTINCT n) FROM " + endless + " GROUP BY n",
		"SELECT count(*) FROM a LEFT JOIN " + endless + " ON n.n = k",
		"SELECT count(*) OVER () FROM " + endless,
		"SELECT 0 IN (SELECT n FROM " + endless + ")",
	} {
		conn.ExpectError("57014", sql)
		tight.expectAllBack(t, "a cancel of "+sql)
	}
	conn.MustExec("RESET statement_timeout")
	conn.ExpectError("21000", "INSERT INTO a SELECT n % 1501 FROM generate_series(0, 1600) n ON CONFLICT (id) DO UPDATE SET k = 1")
	tight.expectAllBack(t, "a row that was written twice")
}

func TestASuspendedPortalHoldsMemoryUntilItIsClosed(t *testing.T) {
	tight := startTight(t)
	conn := tight.Connect(t)
	tight.expectAllBack(t, "the start")
	conn.MustExec("BEGIN")
	frontend := conn.PgConn().Frontend()
	exchange := func(messages ...pgproto3.FrontendMessage) {
		for _, message := range append(messages, &pgproto3.Sync{}) {
			frontend.Send(message)
		}
		if err := frontend.Flush(); err != nil {
			t.Fatal(err)
		}
		for ready := false; !ready; {
			reply, err := frontend.Receive()
			if _, failed := reply.(*pgproto3.ErrorResponse); failed || err != nil {
				t.Fatal(reply, err)
			}
			_, ready = reply.(*pgproto3.ReadyForQuery)
		}
	}
	idle := tight.budget.Used()
	exchange(&pgproto3.Parse{Query: "SELECT DISTINCT n FROM generate_series(1, 50000) n ORDER BY n DESC"},
		&pgproto3.Bind{DestinationPortal: "p"}, &pgproto3.Execute{Portal: "p", MaxRows: 1})
	if tight.budget.Used() <= idle || tight.disk.made.Load() == 0 {
		t.Fatal("the portal holds nothing")
	}
	exchange(&pgproto3.Close{ObjectType: 'P', Name: "p"})
	if used := tight.budget.Used(); used != idle {
		t.Errorf("%d bytes are held, and %d were before", used, idle)
	}
}

func TestCursorsKeepTheirRowsInFiles(t *testing.T) {
	tight := startTight(t)
	conn := tight.Connect(t)
	conn.MustExec("DECLARE c SCROLL CURSOR WITH HOLD FOR SELECT n, repeat('x', 1000) || n FROM generate_series(1, 12000) n")
	random := rand.New(rand.NewPCG(14, 7))
	for range 200 {
		n := 1 + random.IntN(12000)
		got := conn.Rows(fmt.Sprintf("FETCH ABSOLUTE %d FROM c", n))
		if got[0][0] != fmt.Sprint(n) || got[0][1] != fmt.Sprint(strings.Repeat("x", 1000), n) {
			t.Fatalf("row %d is %v", n, got)
		}
	}
	conn.MustExec("CLOSE c")
	tight.expectAllBack(t, "CLOSE")
}

func TestWhatCannotSpillFailsAlone(t *testing.T) {
	tight := startTight(t)
	conn := tight.Connect(t)
	const rows = "(SELECT n, repeat('x', 10000) AS s FROM generate_series(1, 2000) n) r"
	for _, sql := range []string{
		"SELECT array_agg(s) IS NULL FROM " + rows,
		"SELECT array_agg(s ORDER BY -n) IS NULL FROM " + rows + " GROUP BY n % 2",
		"SELECT string_agg(s, '') OVER () IS NULL FROM " + rows,
		"SELECT " + numbered(20, "array_fill(repeat('x', 10000), ARRAY[100 + %d]) IS NULL", ", "),
		"SELECT " + numbered(20, "(SELECT array_agg(s) FROM "+rows+" WHERE n < 100 + %d) IS NULL", ", "),
		"SELECT " + numbered(60, "left(s, 190000 + %d) IS NULL", ", ") + " FROM (SELECT repeat('x', 200000) AS s OFFSET 0) s",
	} {
		conn.ExpectError("53200", sql)
		tight.expectAllBack(t, sql)
	}
	conn.ExpectRows("SELECT count(array_fill(s, ARRAY[100])) FROM "+rows, "2000")
	conn.ExpectRows("SELECT sum(cardinality(a)) FROM (SELECT array_agg(s) AS a FROM "+rows+" GROUP BY n % 10) g", "2000")
}

func TestSetsAndTriggerEventsSpill(t *testing.T) {
	s := startTight(t)
	conn := s.Connect(t)
	conn.MustExec(`CREATE TABLE t (s text); CREATE TABLE seen (n bigint); CREATE SEQUENCE firings;
		CREATE FUNCTION lines() RETURNS SETOF text LANGUAGE plpgsql AS $$
			BEGIN FOR i IN 1..12000 LOOP RETURN NEXT lpad(i::text, 1000); END LOOP; END $$;
		CREATE FUNCTION one() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM nextval('firings'); RETURN NULL; END $$;
		CREATE FUNCTION whole() RETURNS trigger LANGUAGE plpgsql AS $$
			BEGIN INSERT INTO seen SELECT count(*) FROM added; RETURN NULL; END $$;
		CREATE TRIGGER one AFTER INSERT ON t FOR EACH ROW EXECUTE FUNCTION one();
		CREATE TRIGGER whole AFTER INSERT ON t REFERENCING NEW TABLE AS added EXECUTE FUNCTION whole()`)
	conn.MustExec("INSERT INTO t SELECT * FROM lines()")
	conn.ExpectRows("SELECT n, last_value FROM seen, firings", "12000|12000")
	conn.Disconnect()
	s.expectAllBack(t, "the triggers")
}
