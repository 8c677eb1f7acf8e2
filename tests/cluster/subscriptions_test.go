//go:build full

package cluster

import (
	"bufio"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/eddydb/eddy/tests/harness"
)

// expectDiffs checks each row's kind, added rows and removed rows, and returns the last seq.
func expectDiffs(t *testing.T, conn *harness.Conn, fetch string, want ...string) (seq string) {
	t.Helper()
	var got []string
	for _, row := range conn.Rows("FETCH SUBSCRIPTION " + fetch) {
		seq, got = row[1], append(got, strings.Join(row[2:5], " "))
	}
	if !slices.Equal(got, want) {
		t.Fatalf("FETCH SUBSCRIPTION %s:\n got %q\nwant %q", fetch, got, want)
	}
	return seq
}

func TestASubscriptionFollowsItsReader(t *testing.T) {
	leader, second, third := startWithOneVoter(t)
	db, b, c := leader.connect(), second.connect(), third.connect()
	db.MustExec("CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1)")
	b.ExpectRows("SUBSCRIBE (name = 'all') TABLE t", "1")
	db.MustExec("INSERT INTO t VALUES (2)")
	expectDiffs(t, b, "1", "snapshot [[1]] []", "diff [[2]] []")
	c.ExpectRows("SELECT node, runs FROM eddy.subscriptions", second.id+"|NULL")

	expectDiffs(t, c, "1", "snapshot [[1],[2]] []")
	db.MustExec("DELETE FROM t WHERE id = 1")
	expectDiffs(t, c, "1", "diff [] [[1]]")
	waiting := c.StartBlocked("FETCH SUBSCRIPTION 1 WAIT '1 hour'")
	seq := expectDiffs(t, b, "1", "snapshot [[2]] []") // and not the diff that the reader has had
	if _, err := waiting.Wait(); err != nil {
		t.Error(err)
	}
	expectDiffs(t, db, "1 AFTER "+seq, "snapshot [[2]] []")
	c.ExpectRows("SUBSCRIBE (name = 'all') TABLE t", "1")
	c.ExpectError("42710", "SUBSCRIBE (name = 'all') SELECT 1")
	c.ExpectError("22012", "SUBSCRIBE SELECT 1 / (id - 2) FROM t")
	b.MustExec("UNSUBSCRIBE 1")
	c.ExpectError("42704", "FETCH SUBSCRIPTION 1")

	b.MustExec("SUBSCRIBE (group = 'g') SELECT count(*) FROM t")
	c.MustExec("SUBSCRIBE (group = 'g', snapshot = off) SELECT max(id) FROM t")
	expectDiffs(t, db, "GROUP 'g'", "snapshot [[1]] []", "reset [] []")
	c.MustExec("UNSUBSCRIBE GROUP 'g'")

	clock := b.Value("SUBSCRIBE (tick = '50 ms', snapshot = off) SELECT now()")
	if rows := b.Rows("FETCH SUBSCRIPTION " + clock + " LIMIT 1 WAIT '1 minute'"); len(rows) != 1 {
		t.Errorf("the clock gave %q", rows)
	}
	b.MustExec("UNSUBSCRIBE " + clock + "; SUBSCRIBE (ttl = '300 ms') TABLE t")
	db.AwaitRows("SELECT count(*) FROM eddy.subscriptions", "0")

	c.MustExec("SUBSCRIBE (ttl = '2 s') TABLE t")
	third.kill()
	db.MustExec("DROP NODE $1", third.id)
	db.AwaitRows("SELECT count(*) FROM eddy.subscriptions", "0")
}

func TestANodeThatReplaysItsLogRepeatsNoDiff(t *testing.T) {
	leader, home, _ := startWithOneVoter(t)
	db, reader := leader.connect(), home.connect()
	db.MustExec("CREATE TABLE t (id int PRIMARY KEY)")
	reader.MustExec("SUBSCRIBE (snapshot = off) TABLE t; SUBSCRIBE TABLE t")
	db.MustExec("INSERT INTO t VALUES (1)")
	expectDiffs(t, reader, "1", "diff [[1]] []")
	for _, lose := range []func(){home.kill, home.wipe} {
		lose()
		home.start()
		home.settle()
		reader = home.connect()
		expectDiffs(t, reader, "1", "reset [] []")
		expectDiffs(t, reader, "2", "snapshot [[1]] []")
	}
}

func TestEventsOnAnyNode(t *testing.T) {
	leader, second, third := startWithOneVoter(t)
	db, b, c := leader.connect(), second.connect(), third.connect()
	db.MustExec("CREATE TABLE t (id int PRIMARY KEY); ENABLE CDC ON t WITH (capacity = 1); DISABLE CDC ON t")
	id := b.Value("SUBSCRIBE TO t")
	db.MustExec("INSERT INTO t VALUES (1), (2), (3)")
	if rows := b.Rows("FETCH SUBSCRIPTION " + id + " LIMIT 1"); len(rows) != 1 {
		t.Fatalf("got %q", rows)
	}
	c.AwaitRows("SELECT seq FROM eddy.changes", "2", "3") // once the position is stored, and every node has trimmed by it
	if rows := c.Rows("FETCH SUBSCRIPTION " + id); len(rows) != 2 || rows[0][0] != "2" {
		t.Fatalf("another node went on with %q", rows)
	}
	b.AwaitRows("SELECT seq FROM eddy.changes", "3")

	db.MustExec("INSERT INTO t SELECT generate_series(4, 9)")
	for i, reader := range []*harness.Conn{b, c, db, c, b, db} {
		if rows := reader.Rows("FETCH SUBSCRIPTION " + id + " LIMIT 1"); len(rows) != 1 || rows[0][0] != strconv.Itoa(4+i) {
			t.Fatalf("after a move, got %q, want event %d", rows, 4+i)
		}
	}
}

var httpAddress = regexp.MustCompile(`console=(\S+)`)

// openStream returns a function that waits for a line with some text.
func (n *node) openStream(path string) func(text string) {
	request, _ := http.NewRequestWithContext(n.t.Context(), http.MethodGet, httpAddress.FindStringSubmatch(n.log())[1]+path, nil)
	request.Header.Set("Accept", "text/event-stream")
	response, err := (&http.Client{Timeout: harness.Patience}).Do(request) //nolint:bodyclose // with the test
	n.check(err)
	n.t.Cleanup(func() { _ = response.Body.Close() })
	lines := bufio.NewScanner(response.Body)
	return func(text string) {
		for n.t.Helper(); !strings.Contains(lines.Text(), text); {
			if !lines.Scan() {
				n.t.Fatalf("%s ended without %s", path, text)
			}
		}
	}
}

func TestHTTPOnAFollower(t *testing.T) {
	leader, second, third := startCluster(t, "--http", "127.0.0.1:0")
	writer := &leaderConn{among: leader.all()}
	writer.exec("CREATE TABLE IF NOT EXISTS t (id int PRIMARY KEY)")
	sum, events := second.openStream("v1/subscribe?query=SELECT+sum(id)+FROM+t"), second.openStream("v1/subscribe?table=t")
	writer.exec("INSERT INTO t VALUES (1) ON CONFLICT DO NOTHING")
	sum("[[1]]")
	events(`{"id":1}`)
	leader.kill()
	writer.exec("INSERT INTO t VALUES (2) ON CONFLICT DO NOTHING")
	sum("[[3]]")
	events(`{"id":2}`)
	second.openStream("readyz")("ok")
	third.kill()
	sum("57P03")
	second.openStream("readyz")("cut off")
	second.openStream("v1/subscribe?table=t")("event: error")
	second.openStream("metrics")("eddy_commits_total")
}

func TestALockedOutRolesStreamsEndOnEveryNode(t *testing.T) {
	leader, second, third := startWithOneVoter(t, "--http", "127.0.0.1:0")
	db := leader.connect()
	var streams []func(string)
	for _, n := range []*node{leader, second, third} {
		stream := n.openStream("v1/subscribe?query=SELECT+1")
		stream("[[1]]")
		streams = append(streams, stream)
	}
	db.MustExec("ALTER ROLE postgres NOLOGIN")
	for _, stream := range streams {
		stream("is not permitted to log in")
	}
}

func TestListenersGoOnAfterASnapshot(t *testing.T) {
	leader, behind, third := startCluster(t, "--raft-log", "16KB")
	mirror := startMirror(t)
	db, b := leader.connect(), behind.connect()
	db.MustExec("CREATE TABLE items (id int PRIMARY KEY, n int); CREATE TABLE doomed AS SELECT 1 n; CREATE TABLE still AS SELECT 1 n")
	queries := []string{
		"SELECT count(*) FROM items", "SELECT rank() OVER (ORDER BY n) FROM items WHERE id = 7", "TABLE doomed", "TABLE still",
	}
	for _, query := range queries {
		b.MustExec("SUBSCRIBE (snapshot = off) " + query)
	}
	b.MustExec("SUBSCRIBE TO items; BEGIN ISOLATION LEVEL REPEATABLE READ; TABLE doomed")
	listener := behind.connect()
	listener.MustExec("LISTEN news")

	behind.cutOff.Store(true)
	db.MustExec("DROP TABLE doomed; CREATE SINK m FOR items TO '" + mirror.URL + "' WITH (max_batch_delay = '1ms');" +
		"SUBSCRIBE SELECT max(id) FROM items")
	writer := &leaderConn{among: []*node{leader, third}}
	for i := range 500 {
		writer.exec("INSERT INTO items VALUES ($1, 0) ON CONFLICT DO NOTHING", i)
	}
	behind.cutOff.Store(false)
	behind.await("the node to catch up", func() bool { return behind.ask("SELECT count(*)::text FROM items") == "500" })
	if strings.Count(behind.log(), "installed a snapshot") == 0 {
		t.Fatal("the node caught up without a snapshot")
	}
	if code := awaitEnd(t, listener); code != "57P01" {
		t.Errorf("a listener that may have missed notifications got SQLSTATE %q", code)
	}
	b.ExpectRows("TABLE doomed", "1")
	b.MustExec("COMMIT")
	const rowCount = "SELECT reltuples FROM pg_class WHERE relname = 'items'"
	b.ExpectRows(rowCount, third.connect().Value(rowCount))
	for id, want := range map[string]string{"1": "[[500]]", "2": "[[1]]", "6": "[[499]]"} {
		if rows := b.Rows("FETCH SUBSCRIPTION " + id); len(rows) == 0 || rows[len(rows)-1][3] != want {
			t.Errorf("subscription %s gave %q, want %s", id, rows, want)
		}
	}
	b.ExpectError("42P01", "FETCH SUBSCRIPTION 3")
	expectDiffs(t, b, "4")
	if events := b.Rows("FETCH SUBSCRIPTION 5"); len(events) != 500 {
		t.Errorf("got %d events", len(events))
	}

	writer.among = []*node{behind, leader, third}
	writer.exec("DROP NODE IF EXISTS $1", third.id)
	writer.exec("DROP NODE IF EXISTS $1", leader.id)
	leaderAmong(behind).connect().MustExec("INSERT INTO items VALUES (500, 0)")
	expectDiffs(t, b, "1", "diff [[501]] [[500]]")
	mirror.await(b)
}

func TestFunctionsRunOnAFollower(t *testing.T) {
	leader, second, _ := startWithOneVoter(t)
	db, b := leader.connect(), second.connect()
	db.MustExec(`CREATE TABLE t (id int PRIMARY KEY); CREATE TABLE audit (id int);
		CREATE FUNCTION audit() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN INSERT INTO audit VALUES (NEW.id); RETURN NULL; END $$;
		CREATE TRIGGER audit AFTER INSERT ON t FOR EACH ROW EXECUTE FUNCTION audit();
		CREATE FUNCTION audited() RETURNS bigint LANGUAGE plpgsql STABLE AS $$ BEGIN RETURN count(*) FROM audit; END $$`)
	b.ExpectRows("SUBSCRIBE SELECT audited()", "1")
	db.MustExec("INSERT INTO t VALUES (1)")
	expectDiffs(t, b, "1", "snapshot [[0]] []", "diff [[1]] [[0]]")
	b.ExpectError("25006", "DO $$ BEGIN INSERT INTO t VALUES (2); END $$")
}
