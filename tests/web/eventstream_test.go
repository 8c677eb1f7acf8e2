package web

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jonboulle/clockwork"

	"github.com/eddydb/eddy/subscriptions/changelog"
	"github.com/eddydb/eddy/tests/harness"
	"github.com/eddydb/eddy/wire/web"
)

func TestStreamOfAQuery(t *testing.T) {
	s := start(t, orders)
	events := s.stream(subscribeURL("query", "SELECT * FROM orders WHERE status = $1 AND id < $2;", "param", "pending", "param", "10"))
	first := events.expectDiff(`snapshot +[[1,"pending",10.50]] -[]`)
	s.db.MustExec("BEGIN; UPDATE orders SET status = 'shipped' WHERE id = 1; " +
		"INSERT INTO orders VALUES (3, 'pending', 1), (30, 'pending', 2); COMMIT")
	equal(t, events.data(""), fmt.Sprintf(`{"subscription_id":1,"seq":%d,"kind":"diff",`+
		`"added_rows":[[3,"pending",1]],"removed_rows":[[1,"pending",10.50]]}`, first.Seq+1))
	equal(t, events.lastID, fmt.Sprint(first.Seq+1))
}

func TestStreamOptions(t *testing.T) {
	s := start(t, "CREATE DATABASE other")
	s.db.MustExec(orders + "; ALTER ROLE postgres IN DATABASE other SET TimeZone = 'Asia/Tokyo'")
	s.stream(subscribeURL("query", "SELECT id, total FROM orders ORDER BY id DESC", "format", "objects", "numbers", "strings")).
		expectDiff(`snapshot +[{"id":"2","total":"20"},{"id":"1","total":"10.50"}] -[]`)
	s.stream(subscribeURL("query", "(SELECT current_database(), timestamptz '2020-01-01 00:00Z')", "database", "other")).
		expectDiff(`snapshot +[["other","2020-01-01T09:00:00+09:00"]] -[]`)
	clock := s.stream(subscribeURL("query", "SELECT now()", "tick", "10 ms"))
	clock.data("")
	equal(t, decode[diff](t, clock.data("")).Kind, "diff")
}

func TestUsersTextStaysText(t *testing.T) {
	s := start(t, orders+`; CREATE TABLE "a, b" (id int PRIMARY KEY, body json)`)
	s.stream(subscribeURL("query", "SELECT $1::text, $2::text", "param", "'; DROP TABLE orders --\n\ndata: 1", "param", "")).
		expectDiff(`snapshot +[["'; DROP TABLE orders --\n\ndata: 1",""]] -[]`)
	rows, changes := s.stream(subscribeURL("query", `SELECT body FROM "a, b"`)), s.stream(subscribeURL("table", `public."a, b"`))
	rows.expectDiff("snapshot +[] -[]")
	s.db.MustExec(`INSERT INTO "a, b" VALUES (1, $1)`, "[1,\r\n\n2]")
	rows.expectDiff("diff +[[[1,   2]]] -[]")
	changes.expectChanges(`insert a, b {"id":1}`)
}

func TestRefusedStreams(t *testing.T) {
	s := start(t, orders+"; CREATE VIEW open AS TABLE orders")
	for _, c := range []struct {
		code       string
		parameters []string
	}{
		{"08P01", nil},
		{"08P01", []string{"query", "SELECT 1", "table", "orders"}},
		{"08P01", []string{"query", "SELECT 1", "query", "SELECT 2"}},
		{"08P01", []string{"query", "SELECT 1", "password", "secret"}},
		{"08P01", []string{"query", "SELECT $1::int"}},
		{"08P01", []string{"query", "SELECT 1", "param", "1"}},
		{"22P02", []string{"query", "SELECT $1::int", "param", "one"}},
		{"22021", []string{"query", "SELECT '\xff'"}},
		{"22023", []string{"query", "SELECT 1", "format", "arrays', name = 'x"}},
		{"22023", []string{"query", "SELECT 1", "after", "-1"}},
		{"22023", []string{"table", "orders", "after", "99-99"}},
		{"0A000", []string{"query", "DELETE FROM orders"}},
		{"0A000", []string{"query", "SELECT random()"}},
		{"0A000", []string{"query", "TO orders"}},
		{"42601", []string{"query", "SELECT 1; DELETE FROM orders"}},
		{"42601", []string{"query", "(name = 'x') SELECT 1"}},
		{"42601", []string{"query", "-- nothing"}},
		{"42601", []string{"table", "orders", "format", "objects"}},
		{"42602", []string{"table", "orders AFTER 0"}},
		{"42602", []string{"table", ""}},
		{"42P01", []string{"table", "missing"}},
		{"42809", []string{"table", "open"}},
		{"3D000", []string{"query", "SELECT 1", "database", "missing"}},
	} {
		s.expectRefusal(s.get(subscribeURL(c.parameters...)), http.StatusBadRequest, c.code)
	}
	s.expectRefusal(s.get("/v1/subscribe?query=SELECT+1;"), http.StatusBadRequest, "08P01")
	equal(t, s.expectRefusal(s.get(subscribeURL("query", "SELECT 'é', nope FROM orders")), http.StatusBadRequest, "42703").Position, 13)
	s.body(s.get(subscribeURL("query", "SELECT 1"+strings.Repeat("+1", web.MaxHeaderBytes))), http.StatusRequestHeaderFieldsTooLarge)
	s.db.ExpectRows("SELECT count(*) FROM orders", "2")
	s.db.AwaitRows("SELECT (SELECT count(*) FROM eddy.subscriptions), count(*) FROM pg_stat_activity", "0|1")
}

func TestAFailingQueryRecovers(t *testing.T) {
	s := start(t, "CREATE TABLE t (n int); INSERT INTO t VALUES (0)")
	events := s.stream(subscribeURL("query", "SELECT 6 / n FROM t"))
	events.expectDiff("error +[] -[] 22012")
	s.db.MustExec("UPDATE t SET n = 2")
	events.expectDiff("snapshot +[[3]] -[]")
	s.db.MustExec("UPDATE t SET n = 0")
	events.expectDiff("error +[] -[] 22012")
	s.db.MustExec("UPDATE t SET n = 3")
	events.expectDiff("diff +[[2]] -[[3]]")
}

func TestResumingAQuery(t *testing.T) {
	s := start(t, orders)
	whole, bare := subscribeURL("query", "SELECT count(*) FROM orders"), subscribeURL("query", "SELECT count(*) FROM orders",
		"snapshot", "off")
	first, quiet := s.stream(whole), s.stream(bare)
	first.expectDiff("snapshot +[[2]] -[]")
	quiet.block()
	began := quiet.lastID
	s.db.MustExec("DELETE FROM orders WHERE id = 1")
	quiet.expectDiff("diff +[[1]] -[[2]]")
	s.restart()
	quiet.expectEnd("57P01")
	s.stream(whole, "Last-Event-ID", first.lastID).expectDiff("snapshot +[[1]] -[]")
	s.stream(bare, "Last-Event-ID", began).expectDiff("reset +[] -[]")
}

func TestStreamOfTables(t *testing.T) {
	s := start(t, orders+"; CREATE TABLE notes (id int PRIMARY KEY); CREATE TABLE other (id int); ENABLE CDC ON other")
	events := s.stream(subscribeURL("table", "orders", "table", "notes"))
	s.db.MustExec("INSERT INTO orders VALUES (3, 'new', 1); INSERT INTO notes VALUES (7); INSERT INTO other VALUES (1)")
	equal(t, events.data(""), s.db.Value("SELECT to_json(c) FROM eddy.changes c WHERE seq = 1"))
	equal(t, events.lastID, "1")
	last := decode[change](t, events.data(""))
	equal(t, fmt.Sprint(last, " ", last.Last), `insert notes {"id":7} true`)
	s.db.MustExec("DROP TABLE notes; CREATE TABLE notes (id int PRIMARY KEY); ALTER TABLE orders RENAME TO sales")
	s.db.MustExec("INSERT INTO notes VALUES (8); DELETE FROM notes")
	events.expectChanges("truncate notes null", "truncate orders null", `insert sales {"id":1}`, `insert sales {"id":2}`,
		`insert sales {"id":3}`)
	events.expectChanges(`insert notes {"id":8}`, `delete notes {"id":8}`)
	s.db.MustExec("TRUNCATE sales")
	events.expectChanges("truncate sales null")
}

// Whatever a read that follows the stream's start does not see is on the stream.
func TestATableIsCapturedWithoutAGap(t *testing.T) {
	s := start(t, "")
	writer := s.Connect(t)
	for i := range 20 {
		table := fmt.Sprint("t", i)
		s.db.MustExec("CREATE TABLE " + table + " (id int PRIMARY KEY)")
		var writing sync.WaitGroup
		var stop atomic.Bool
		writing.Go(func() {
			for id, last := 1, false; !last; id++ {
				last = stop.Load()
				if _, err := writer.Try(fmt.Sprintf("INSERT INTO %s VALUES (%d)", table, id)); err != nil {
					t.Error(err)
				}
			}
		})
		events := s.stream(subscribeURL("table", table))
		seen := decode[int](t, s.db.Value("SELECT count(*) FROM "+table))
		stop.Store(true)
		writing.Wait()
		if first := decode[struct{ Key struct{ ID int } }](t, events.data("")).Key.ID; first > seen+1 {
			t.Fatalf("a read saw %d rows, and the stream began with row %d", seen, first)
		}
	}
}

// A table stream goes on exactly, or is refused.
func TestResumingATable(t *testing.T) {
	clock := clockwork.NewFakeClock()
	s := start(t, "CREATE TABLE t (id int PRIMARY KEY)", harness.WithClock(clock))
	path := subscribeURL("table", "t")
	leave := func(events *stream) {
		_ = events.Close()
		s.db.AwaitRows("SELECT count(*) FROM pg_stat_activity", "1")
	}
	events := s.stream(path)
	events.block()
	for id := range 2 { // before any event, and after one
		leave(events)
		s.db.MustExec("INSERT INTO t VALUES ($1)", id)
		events = s.stream(path, "Last-Event-ID", events.lastID)
		events.expectChanges(fmt.Sprintf(`insert t {"id":%d}`, id))
	}
	silent := s.stream(path)
	silent.block()
	_ = silent.Close()
	leave(events)

	clock.Advance(changelog.CaptureGracePeriod)
	s.db.MustExec("ENABLE CDC WITH (capacity = 100); DISABLE CDC ON t") // which tidies at once
	s.db.MustExec("INSERT INTO t VALUES (2)")
	s.db.ExpectRows("SELECT eddy.cdc_latest_seq()", "2")
	s.stream(path) // the log stands where it stood, and the table is captured again
	s.expectRefusal(s.get(path, "Last-Event-ID", events.lastID), http.StatusConflict, "55000")
	s.expectRefusal(s.get(path, "Last-Event-ID", silent.lastID), http.StatusConflict, "55000")

	s.db.MustExec("ENABLE CDC ON t; INSERT INTO t VALUES (3)")
	s.restart()
	s.db.MustExec("INSERT INTO t VALUES (4)")
	events = s.stream(path+"&after=1", "Last-Event-ID", "3")
	events.expectChanges(`insert t {"id":4}`)
	leave(events)
	s.db.MustExec("ENABLE CDC WITH (capacity = 1)")
	s.expectRefusal(s.get(path+"&after=1"), http.StatusConflict, "55000")
}

func TestTheLogKeepsWhatAStreamHasYetToRead(t *testing.T) {
	const rows = 4000
	s := start(t, "CREATE TABLE t (id int PRIMARY KEY, body text)", harness.WithClock(clockwork.NewFakeClock())) // so no heartbeats
	events := s.stream(subscribeURL("table", "t"))
	s.db.MustExec("INSERT INTO t SELECT i, repeat('x', 4000) FROM generate_series(1, $1) i", rows) // more than a socket takes
	s.db.MustExec("ENABLE CDC WITH (capacity = 1)")
	s.db.ExpectRows("SELECT mode, pending > 0 FROM eddy.subscriptions", "row-level|t")
	for id := range rows {
		events.expectChanges(fmt.Sprintf(`insert t {"id":%d}`, id+1))
	}
	s.db.MustExec("INSERT INTO t SELECT -i, repeat('x', 4000) FROM generate_series(1, $1) i", rows)
	s.db.MustExec("ENABLE CDC WITH (max_bytes = 1)")
	fields := events.block()
	for id := rows + 1; fields["id"] == fmt.Sprint(id) && id < 2*rows; id++ {
		fields = events.block()
	}
	equal(t, decode[struct{ Error failure }](t, fields["data"]).Error.Code, "55000")
}

func TestHeartbeats(t *testing.T) {
	clock := clockwork.NewFakeClock()
	s := start(t, orders, harness.WithClock(clock))
	events, ws := s.stream(subscribeURL("query", "SELECT 1")), s.socket(nil)
	events.data("")
	clock.Advance(web.HeartbeatInterval)
	equal(t, events.block()[""], "heartbeat")
	ws.expect("heartbeat")
}
