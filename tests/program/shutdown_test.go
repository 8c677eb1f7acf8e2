package program

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/eddydb/eddy/tests/harness"
)

// Everything in progress here would go on for an hour or more, so a server that waited for
// any of it would exhaust the harness's patience.
func TestSIGTERMEndsAllThatIsInProgress(t *testing.T) {
	posted := make(chan struct{}, 1)
	silent := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		select {
		case posted <- struct{}{}:
		default:
		}
		<-r.Context().Done()
	}))
	t.Cleanup(silent.Close)
	p := harness.StartProcess(t)
	admin := p.Connect(t)
	admin.MustExec("CREATE TABLE t (id bigint PRIMARY KEY, v text); CREATE TABLE quiet (id int); CREATE TABLE effects (id int)")
	admin.MustExec("SUBSCRIBE SELECT * FROM quiet; FETCH SUBSCRIPTION 1; SUBSCRIBE TO quiet")
	admin.MustExec("SUBSCRIBE SELECT count(*) FROM t, generate_series(1, t.id * 1000000000000) n WHERE n < 0")
	admin.MustExec("CREATE SINK silent FOR t TO $1 WITH (transmit_timeout = '1h')", silent.URL)
	admin.MustExec("CREATE SINK refused FOR t TO $1 WITH (transmit_min_backoff = '1h', transmit_max_backoff = '1h')", closedURL())
	admin.MustExec("INSERT INTO t VALUES (1, 'committed')")
	admin.MustExec("SCHEDULE 'busy' ONCE AFTER 0 AS 'INSERT INTO effects VALUES (1); SELECT pg_advisory_lock(7); SELECT pg_sleep(3600)'")

	idle := p.Connect(t)
	idle.MustExec("BEGIN; UPDATE t SET v = 'uncommitted'; DECLARE c CURSOR FOR SELECT * FROM t")
	var pending []*harness.Pending
	for _, sql := range []string{
		"FETCH SUBSCRIPTION 1 WAIT '1 hour'",
		"FETCH SUBSCRIPTION 2 WAIT '1 hour'",
		"FETCH SUBSCRIPTION 3",
		"FETCH SUBSCRIPTION GROUP 'g' WAIT '1 hour'",
		"COPY (SUBSCRIBE SELECT 1) TO STDOUT",
		"SELECT count(*) FROM generate_series(1, 1000000000000)",
		"DELETE FROM t; SELECT pg_sleep(3600)",
	} {
		pending = append(pending, p.Connect(t).Start(sql))
	}
	p.Connect(t).PgConn().Exec(t.Context(), "SELECT generate_series(1, 1000000000000)") // whose rows nobody reads
	p.Connect(t).PgConn().Exec(t.Context(), "COPY quiet FROM STDIN")
	mute, err := net.Dial("tcp", p.Addr)
	if err != nil {
		t.Fatal(err)
	}
	defer mute.Close()
	<-posted
	admin.AwaitRows("SELECT count(*) FROM pg_stat_activity WHERE state = 'active' AND pid <> pg_backend_pid()", "9")
	admin.AwaitRows("SELECT last_error IS NOT NULL FROM eddy.sinks WHERE name = 'refused'", "t")
	admin.AwaitRows("SELECT pg_try_advisory_xact_lock(7)", "f")

	p.Stop()
	for _, statement := range pending {
		statement.ExpectError("57P01")
	}
	idle.ExpectError("57P01", "COMMIT")
	expectCommand(t, 0, "is sound", "check", "--data", p.DataDir)
	p.Restart()
	admin = p.Connect(t)
	admin.ExpectRows("SELECT v, (SELECT count(*) FROM effects) FROM t", "committed|0")
	admin.ExpectRows("SELECT run_count FROM eddy.tasks", "0")
	admin.ExpectRows("SELECT pending FROM eddy.sinks", "1", "1")
}

// closedURL is that of a receiver that has stopped.
func closedURL() string {
	gone := httptest.NewServer(nil)
	gone.Close()
	return gone.URL
}
