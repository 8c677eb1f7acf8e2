package web

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/coder/websocket"

	"github.com/eddydb/eddy/server"
	"github.com/eddydb/eddy/subscriptions"
	"github.com/eddydb/eddy/subscriptions/live"
	"github.com/eddydb/eddy/wire/web"
)

func TestSubscriptionsShareASocket(t *testing.T) {
	s := start(t, orders)
	ws := s.socket(nil)
	started := ws.subscribe(7, object{"query": "SELECT id, total AS due FROM orders WHERE status = $1", "params": []any{"pending"}})
	equal(t, string(started.Columns), `[{"name":"id","type":"bigint"},{"name":"due","type":"numeric"}]`)
	ws.expectDiffs("7 snapshot +[[1,10.50]] -[]")
	ws.subscribe(0, object{"query": "SELECT count(*) FROM orders", "snapshot": false, "format": "objects"})
	s.db.MustExec("DELETE FROM orders WHERE id = 1")
	ws.expectDiffs(`0 diff +[{"count":1}] -[{"count":2}]`, "7 diff +[] -[[1,10.50]]")

	ws.send("subscribe", object{"subscription_id": 8, "query": "SELECT nope"})
	refused := ws.expect("error")
	equal(t, fmt.Sprint(*refused.ID, " ", refused.Error.Code, " ", refused.Error.Position), "8 42703 8")
	for _, id := range []int64{0, 7, 8} {
		ws.send("unsubscribe", object{"subscription_id": id})
		equal(t, *ws.expect("unsubscribed").ID, id)
	}
	ws.subscribe(7, object{"tables": []string{"orders"}})
	s.db.MustExec("INSERT INTO orders VALUES (3, 'pending', 1), (4, 'pending', 1)")
	got := ws.expect("changes")
	equal(t, fmt.Sprint(*got.ID, got.Changes), `7 [insert orders {"id":3} insert orders {"id":4}]`)

	again := s.socket(nil)
	again.subscribe(1, object{"tables": []string{"orders"}, "after": got.Changes[0].Seq})
	equal(t, fmt.Sprint(again.expect("changes").Changes), `[insert orders {"id":4}]`)
}

func TestParametersKeepTheirDigits(t *testing.T) {
	ws := start(t, orders).socket(nil)
	ws.subscribe(1, object{
		"query":  "SELECT $1::numeric, $2::bool, $3::text, $4::text, $5::jsonb, $6::int[]",
		"params": json.RawMessage(`[12345678901234567890.10, true, null, "", {"a": [1]}, "{1,2}"]`),
	})
	ws.expectDiffs(`1 snapshot +[[12345678901234567890.10,true,null,"",{"a": [1]},[1,2]]] -[]`)
}

// Money moves between accounts, each of which has a subscription. Some come and go meanwhile.
func TestEachMessageLeavesAllQueriesAtOneCommit(t *testing.T) {
	const accounts, transfers = 6, 300
	s := start(t, fmt.Sprintf("CREATE TABLE accounts (id int PRIMARY KEY, balance int); "+
		"INSERT INTO accounts SELECT i, 0 FROM generate_series(0, %d) i", accounts))
	ws, writer := s.socket(nil), s.Connect(t)
	subscribe := func(id int) {
		query := "SELECT balance FROM accounts WHERE id = $1"
		if id%2 == 1 { // re-evaluated, and so slower
			query = "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 200) " + query +
				" AND EXISTS (SELECT FROM r WHERE n = 200)"
		}
		ws.send("subscribe", object{"subscription_id": id, "query": query, "params": []int{id}})
	}
	var writing sync.WaitGroup
	defer writing.Wait()
	writing.Go(func() {
		random := rand.New(rand.NewPCG(1, 1))
		for range transfers { // the last account counts them
			const transfer = "UPDATE accounts SET balance = balance + (id = $1)::int * 5 - (id = $2)::int * 5 + (id = $3)::int"
			if _, err := writer.Try(transfer, random.IntN(accounts), random.IntN(accounts), accounts); err != nil {
				t.Error(err)
			}
		}
	})
	for id := range accounts + 1 {
		subscribe(id)
	}
	balances, random, leaving := map[int64]int{}, rand.New(rand.NewPCG(2, 2)), false
	for len(balances) <= accounts || balances[accounts] < transfers {
		m := ws.receive()
		if m.Type == "unsubscribed" {
			delete(balances, *m.ID)
			subscribe(int(*m.ID))
			leaving = false
		}
		for _, d := range m.Diffs {
			if held, ok := balances[d.ID]; ok != (d.Kind == "diff") || ok && string(d.Removed) != fmt.Sprintf("[[%d]]", held) {
				t.Fatalf("holding %v, got %d %v", balances, d.ID, d)
			}
			balances[d.ID] = decode[[][]int](t, string(d.Added))[0][0]
		}
		if len(balances) <= accounts {
			continue
		}
		sum := 0
		for id := range int64(accounts) {
			sum += balances[id]
		}
		equal(t, sum, 0)
		if !leaving && random.IntN(5) == 0 {
			ws.send("unsubscribe", object{"subscription_id": random.IntN(accounts)})
			leaving = true
		}
	}
}

func TestMalformedMessagesEndTheirSocket(t *testing.T) {
	s := start(t, orders)
	bystander := s.socket(nil)
	for _, text := range []string{
		``, `{`, `[]`, `{"type":"login"}`, `{"type":"subscribe","query":"SELECT 1"}`, `{"type":"unsubscribe","subscription_id":"1"}`,
		`{"type":"subscribe","subscription_id":2,"sql":"SELECT 1"}`, `{"type":"unsubscribe","subscription_id":1} {}`,
		`{"type":"subscribe","subscription_id":2,"query":"SELECT 1","database":"other"}`,
		`{"type":"subscribe","subscription_id":1,"query":"SELECT 1"}`,
	} {
		ws := s.socket(nil)
		ws.subscribe(1, object{"tables": []string{"orders"}})
		ws.sendText(text)
		ws.expectEnd("08P01", websocket.StatusPolicyViolation)
	}
	hasty := s.dial(nil)
	hasty.send("subscribe", object{"subscription_id": 1, "query": "SELECT 1"})
	hasty.expectEnd("08P01", websocket.StatusPolicyViolation)
	for ws, size := range map[*socket]int{s.dial(nil): 10_000, s.socket(nil): web.MaxWebSocketMessage} {
		ws.sendText(strings.Repeat(" ", size+1))
		ws.expectEnd("54000", websocket.StatusPolicyViolation)
	}
	bystander.subscribe(1, object{"query": "SELECT 1"})
	s.db.AwaitRows("SELECT id < 0, owner, query FROM eddy.subscriptions", "t|postgres|SELECT 1")
}

func TestSubscriptionsGoWithTheirConnection(t *testing.T) {
	s := start(t, orders)
	commits, pinned := s.metric("eddy_commits_total"), s.PinnedSnapshots()
	ws, events := s.socket(nil), s.stream(subscribeURL("query", "TABLE orders"))
	events.data("")
	ws.subscribe(1, object{"tables": []string{"orders"}})
	ws.subscribe(2, object{"query": "SELECT count(*) FROM orders"})
	ws.expect("diffs")
	s.db.ExpectRows("SELECT id, mode FROM eddy.subscriptions", "-3|incremental", "-2|row-level", "-1|incremental")
	s.db.ExpectError("42704", "FETCH SUBSCRIPTION $1", -1)
	s.db.ExpectError("42704", "UNSUBSCRIBE $1", -1)
	_, _ = ws.CloseNow(), events.Close()
	s.db.AwaitRows("SELECT (SELECT count(*) FROM eddy.subscriptions), count(*) FROM pg_stat_activity", "0|1")
	equal(t, s.metric("eddy_commits_total"), commits+1) // which has the table captured
	equal(t, s.metric("eddy_subscription_memory_bytes"), 0)
	equal(t, s.PinnedSnapshots(), pinned)
}

func TestAStalledSocketDelaysNobodyAndHoldsLittle(t *testing.T) {
	const size, commits = 256 << 10, 120
	s := start(t, "CREATE TABLE t (n int, body text); INSERT INTO t VALUES (0, '')")
	stalled, prompt := s.socket(nil), s.socket(nil)
	stalled.subscribe(1, object{"query": "SELECT n, body FROM t"})
	stalled.expect("diffs")
	forgotten := s.stream(subscribeURL("query", "SELECT n, body FROM t")) // which must not hold up the server's stop either
	forgotten.data("")
	prompt.subscribe(1, object{"query": "SELECT n FROM t"})
	prompt.expect("diffs")
	for n := range commits {
		s.db.MustExec("UPDATE t SET n = n + 1, body = repeat('x', $1)", size)
		prompt.expectDiffs(fmt.Sprintf("1 diff +[[%d]] -[[%d]]", n+1, n))
	}
	s.db.ExpectRows(fmt.Sprintf("SELECT max(bytes) BETWEEN %d AND %[1]d + %d FROM eddy.subscriptions", live.MaxQueuedBytes, 20*size), "t")
	held, diffs := 0.0, 0
	for held < commits {
		for _, d := range stalled.expect("diffs").Diffs {
			equal(t, decode[[][]any](t, string(d.Removed))[0][0], any(held))
			held = decode[[][]any](t, string(d.Added))[0][0].(float64)
			diffs = diffs + 1
		}
	}
	equal(t, diffs < commits, true)
	s.Stop()
}

func TestABacklogComesInSeveralMessages(t *testing.T) {
	const subscribers, commits = 50, 50
	s := start(t, "CREATE TABLE t (n int); INSERT INTO t VALUES (0)")
	ws := s.socket(nil)
	for id := range subscribers {
		ws.subscribe(id, object{"query": "TABLE t", "snapshot": false})
	}
	ws.subscribe(subscribers, object{"query": "SELECT repeat('x', 12000000)"}) // more than the socket takes
	for range commits {
		s.db.MustExec("UPDATE t SET n = n + 1")
	}
	for got := 0; got < subscribers*commits; {
		diffs := slices.DeleteFunc(ws.expect("diffs").Diffs, func(d diff) bool { return d.ID == subscribers })
		equal(t, len(diffs)%subscribers == 0 && len(diffs) <= subscriptions.MaxPush, true)
		for _, d := range diffs {
			equal(t, fmt.Sprint(d.ID, " ", d), fmt.Sprintf("%d diff +[[%d]] -[[%d]]", got%subscribers, got/subscribers+1, got/subscribers))
			got++
		}
	}
}

func TestSessionsCountAndCanBeEnded(t *testing.T) {
	s := start(t, "CREATE DATABASE other", func(config *server.Config) { config.MaxConnections, config.MaxSubscriptions = 3, 1 })
	ws, events := s.socket(object{"database": "other"}), s.stream(subscribeURL("query", "SELECT 1"))
	events.data("")
	ws.send("subscribe", object{"subscription_id": 1, "query": "SELECT 1"})
	equal(t, ws.expect("error").Error.Code, "54000")
	s.expectRefusal(s.get(subscribeURL("query", "SELECT 1")), 503, "53300")
	s.db.MustExec("DROP DATABASE other WITH (FORCE)")
	ws.expectEnd("57P01", websocket.StatusTryAgainLater)
	s.db.MustExec("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE pid <> pg_backend_pid()")
	events.expectEnd("57P01")
}
