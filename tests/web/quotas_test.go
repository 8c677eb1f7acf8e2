package web

import (
	"net/http"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/eddydb/eddy/server"
	"github.com/eddydb/eddy/wire/web"
)

func TestAUsersConnectionsAndSubscriptionsAreCounted(t *testing.T) {
	a := startApplication(t, "", withQuotas(web.Quotas{Connections: 2, Subscriptions: 2, AllConnections: 3}),
		func(c *server.Config) { c.MaxConnections = 2 })
	first, second := a.login("ann", nil), a.login("ann", nil)
	a.expectRefusal(a.post(a.token("ann", nil), "whoami", ""), http.StatusTooManyRequests, "53400")
	third := a.dial(nil)
	third.send("login", object{"token": a.token("ann", object{"role": "analyst"})})
	third.expectEnd("53400", websocket.StatusTryAgainLater)
	namesake := a.login("ann", object{"iss": "elsewhere"})
	a.expectRefusal(a.post(a.token("bob", nil), "whoami", ""), http.StatusServiceUnavailable, "53300")
	a.Connect(t).MustExec("SELECT 'the holders of tokens leave the other connections alone'")

	for _, ws := range []*socket{first, second, namesake} {
		ws.subscribe(1, object{"function": "notes"})
		ws.expect("diffs")
	}
	first.send("subscribe", object{"subscription_id": 2, "function": "notes"})
	first.expectFailedSubscription(2, "53400")
	_ = second.CloseNow()
	a.db.AwaitRows("SELECT count(*) FROM eddy.subscriptions", "2")
	a.db.AwaitRows("SELECT count(*) FROM pg_stat_activity WHERE usename = 'member'", "2")
	first.send("subscribe", object{"subscription_id": 2, "function": "missing"})
	first.expectFailedSubscription(2, "42883")
	first.subscribe(2, object{"function": "notes"})
}

func TestAUsersCallsHaveARate(t *testing.T) {
	a := startApplication(t, "", withQuotas(web.Quotas{Calls: 1}))
	ann, ws := a.token("ann", nil), a.login("ann", nil)
	a.call(ann, "whoami", "")
	ws.call("whoami", nil)
	refused := a.post(ann, "add", `{"id": 1}`)
	equal(t, refused.Header.Get("Retry-After"), "1")
	a.expectRefusal(refused, http.StatusTooManyRequests, "53400")
	ws.expectFailedCall("whoami", nil, "53400")
	a.call(a.token("bob", nil), "whoami", "")
	a.clock.Advance(time.Second)
	a.call(ann, "add", `{"id": 1}`)
}

const hogs = `
	CREATE FUNCTION api.bulk(n int) RETURNS SETOF text STABLE LANGUAGE sql
		AS $$SELECT repeat('x', 1000) || i FROM generate_series(1, n + (SELECT count(*)::int * 5000 FROM notes)) i$$;
	CREATE FUNCTION api.spin(n int DEFAULT 0) RETURNS int STABLE LANGUAGE plpgsql AS 'BEGIN LOOP END LOOP; END';
`

func TestAUsersMemoryIsBounded(t *testing.T) {
	a := startApplication(t, hogs, withQuotas(web.Quotas{Memory: 2 << 20}))
	a.expectRefusal(a.post(a.token("ann", nil), "bulk", `{"n": 5000}`), http.StatusTooManyRequests, "53400")
	a.call(a.token("ann", nil), "bulk", `{"n": 100}`)

	first, second, bob := a.login("ann", nil), a.login("ann", nil), a.login("bob", nil)
	bulk := func(rows int) object { return object{"function": "bulk", "args": object{"n": rows}} }
	first.subscribe(1, bulk(1200))
	first.expect("diffs")
	second.subscribe(1, bulk(1201))
	second.expectFailedSubscription(1, "53400")
	bob.subscribe(1, bulk(1201))
	bob.expect("diffs")

	a.db.MustExec("INSERT INTO notes VALUES (1)")
	first.expectFailedSubscription(1, "53400")
	bob.expectFailedSubscription(1, "53400")
	a.db.MustExec("DELETE FROM notes")
	second.subscribe(1, bulk(1201))
	second.expect("diffs")
}

func TestAUsersStatementsHaveATime(t *testing.T) {
	a := startApplication(t, hogs+"ALTER ROLE member SET statement_timeout = '1h'",
		withQuotas(web.Quotas{StatementTime: 500 * time.Millisecond}))
	ann := a.token("ann", nil)
	a.expectRefusal(a.post(ann, "run", object{"statement": "SET statement_timeout = 0; SELECT api.spin()"}), 429, "57014")
	a.stream(subscribeURL("function", "spin", "token", ann)).expectDiff("error +[] -[] 57014")
}

func TestAUsersCallsShareOneBudgetOfTime(t *testing.T) {
	a := startApplication(t, "", withQuotas(web.Quotas{StatementTime: time.Minute}))
	const sleepers = 4
	var sockets []*socket
	for range sleepers {
		ws := a.login("ann", nil)
		ws.send("call", object{"id": 1, "function": "run", "args": object{"statement": "SELECT pg_sleep(50)"}})
		sockets = append(sockets, ws)
	}
	a.db.AwaitRows("SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'", "4")
	a.clock.Advance(50 * time.Second)
	for _, ws := range sockets {
		ws.expect("result")
	}
	a.expectRefusal(a.post(a.token("ann", nil), "whoami", ""), http.StatusTooManyRequests, "53400")
	a.call(a.token("bob", nil), "whoami", "")
	a.clock.Advance(30 * time.Second)
	a.call(a.token("ann", nil), "whoami", "")
}

func TestAUsersSlowQueriesAreEnded(t *testing.T) {
	a := startApplication(t, hogs, withQuotas(web.Quotas{StatementTime: 100 * time.Millisecond}))
	ann := a.login("ann", nil)
	const slow = 10
	for id := range slow {
		ann.send("subscribe", object{"subscription_id": id, "function": "spin", "args": object{"n": id}})
	}
	m := ann.receive()
	for m.Error.Code != "53400" {
		m = ann.receive()
	}
	ann.send("subscribe", object{"subscription_id": slow, "function": "notes"})
	for m.ID == nil || *m.ID != slow {
		m = ann.receive()
	}
	equal(t, m.Error.Code, "53400")
	bob := a.login("bob", nil)
	bob.send("subscribe", object{"subscription_id": 1, "function": "notes"})
	if refusal := bob.receive().Error; refusal.Code == "53400" {
		t.Errorf("another user got %+v", refusal)
	}
}
