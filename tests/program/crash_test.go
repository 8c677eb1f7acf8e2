package program

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/eddydb/eddy/tests/harness"
)

const (
	writers = 4
	crashes = 6
	totals  = "SELECT writer, count(*) FROM entries GROUP BY writer"
)

// write commits a writer's numbered transactions of three rows until the server is gone, and
// returns the last one acknowledged. Each also asks for a run, so that crashes meet runs too.
func write(t *testing.T, conn *harness.Conn, writer, last int) int {
	for ; ; last++ {
		for _, sql := range []string{
			fmt.Sprintf("BEGIN; INSERT INTO entries (writer, n, part) SELECT %d, %d, generate_series FROM generate_series(1, 3)",
				writer, last+1),
			fmt.Sprintf("UPDATE progress SET n = n + 1 WHERE writer = %d", writer),
			"ALTER SCHEDULE 'count' RUN NOW; COMMIT",
		} {
			if _, err := conn.Try(sql); err != nil {
				if harness.SQLState(err) != "" {
					t.Errorf("%s: %v", sql, err)
				}
				return last
			}
		}
	}
}

// follower holds what a client of subscription 1 does.
type follower struct {
	seq  string
	rows map[string]bool
}

func (f *follower) catchUp(t *testing.T, conn *harness.Conn) {
	t.Helper()
	for _, diff := range conn.Rows("FETCH SUBSCRIPTION 1 AFTER " + f.seq) {
		var added, removed [][2]int
		if json.Unmarshal([]byte(diff[3]), &added) != nil || json.Unmarshal([]byte(diff[4]), &removed) != nil {
			t.Fatalf("unreadable diff %q", diff)
		}
		f.seq = diff[1]
		if diff[2] == "snapshot" {
			f.rows = map[string]bool{}
		}
		for _, row := range removed {
			delete(f.rows, fmt.Sprint(row[0], "|", row[1]))
		}
		for _, row := range added {
			f.rows[fmt.Sprint(row[0], "|", row[1])] = true
		}
	}
}

func TestKillWhileWriting(t *testing.T) {
	p := harness.StartProcess(t)
	conn := p.Connect(t)
	conn.MustExec(fmt.Sprintf(`
		CREATE TABLE entries (id serial PRIMARY KEY, writer int, n int, part int, UNIQUE (writer, n, part));
		CREATE INDEX ON entries (part);
		CREATE TABLE progress (writer int PRIMARY KEY, n int);
		INSERT INTO progress SELECT w, 0 FROM generate_series(0, %d) w;
		CREATE TABLE effects (id serial);
		SCHEDULE 'count' ON CHANGE OF entries AS 'INSERT INTO effects DEFAULT VALUES'`, writers-1))
	conn.MustExec("SUBSCRIBE " + totals)
	live := &follower{seq: "0"}
	var committed [writers]int
	for round := range crashes {
		runs, entries := conn.Value("SELECT run_count FROM eddy.tasks"), conn.Value("SELECT count(*) FROM entries")
		var running sync.WaitGroup
		for writer := range writers {
			own := p.Connect(t)
			running.Go(func() { committed[writer] = write(t, own, writer, committed[writer]) })
		}
		conn.AwaitRows(fmt.Sprintf("SELECT run_count > %s + %d AND (SELECT count(*) FROM entries) > %s + 100 FROM eddy.tasks", runs, round,
			entries), "t")
		live.catchUp(t, conn)
		p.Kill()
		running.Wait()
		p.Restart()
		conn = p.Connect(t)

		for writer, acknowledged := range committed {
			committed[writer] = expectWhole(t, conn, writer, acknowledged)
		}
		conn.ExpectRows("SELECT (SELECT count(*) FROM entries WHERE part = 2) * 3 = count(*) FROM entries", "t")
		conn.ExpectRows("SELECT run_count = (SELECT count(*) FROM effects), last_error FROM eddy.tasks", "t|NULL")
		live.catchUp(t, conn)
		conn.ExpectRows(totals+" ORDER BY writer", slices.Sorted(maps.Keys(live.rows))...)
	}
}

// expectWhole checks a writer's rows through its index and by a scan, and returns its last
// commit, which may be one whose acknowledgement the crash cut off.
func expectWhole(t *testing.T, conn *harness.Conn, writer, acknowledged int) int {
	t.Helper()
	last, err := strconv.Atoi(conn.Value("SELECT n FROM progress WHERE writer = $1", writer))
	if err != nil || last < acknowledged || last > acknowledged+1 {
		t.Fatalf("writer %d: %d commits (%v) after %d were acknowledged", writer, last, err, acknowledged)
	}
	for _, column := range []string{"writer", "writer + 0"} {
		conn.ExpectRows(fmt.Sprintf("SELECT count(*), count(DISTINCT n), coalesce(max(n), 0) FROM entries WHERE %s = %d", column, writer),
			fmt.Sprint(3*last, "|", last, "|", last))
	}
	return last
}
