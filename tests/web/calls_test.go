package web

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/eddydb/eddy/engine/idempotency"
	"github.com/eddydb/eddy/server"
	"github.com/eddydb/eddy/tests/harness"
	"github.com/eddydb/eddy/wire/web"
)

const signatures = `
	CREATE TYPE mood AS ENUM ('glad', 'sad');
	CREATE DOMAIN positive AS int NOT NULL CHECK (VALUE > 0);
	CREATE TYPE entry AS (item text, amount positive);
	CREATE FUNCTION api.echo(n bigint) RETURNS bigint IMMUTABLE RETURN n;
	CREATE FUNCTION api.echo(doc jsonb) RETURNS jsonb IMMUTABLE RETURN doc;
	CREATE FUNCTION api.echo(moods mood[]) RETURNS mood[] IMMUTABLE RETURN moods;
	CREATE FUNCTION api.echo(lines entry[]) RETURNS entry[] IMMUTABLE RETURN lines;
	CREATE FUNCTION api.echo(p positive) RETURNS int IMMUTABLE RETURN p;
	CREATE FUNCTION api.echo("odd ""name" text, suffix text DEFAULT '!') RETURNS text IMMUTABLE RETURN $1 || $2;
	CREATE FUNCTION api.twin(x int) RETURNS int RETURN 1;
	CREATE FUNCTION api.twin(x text) RETURNS int RETURN 2;
	CREATE FUNCTION api.anything(x anyelement) RETURNS int LANGUAGE sql AS 'SELECT 1';
	CREATE FUNCTION api.count_to(n int) RETURNS SETOF int STABLE LANGUAGE sql AS 'SELECT generate_series(1, n)';
	CREATE FUNCTION api.split(n int, OUT half int, OUT odd bool) STABLE LANGUAGE sql AS 'SELECT n / 2, n % 2 = 1';
	CREATE FUNCTION api.total(VARIADIC ns int[]) RETURNS bigint STABLE LANGUAGE sql AS 'SELECT sum(n) FROM unnest(ns) n';
	CREATE FUNCTION api.note(id int) RETURNS notes STABLE LANGUAGE sql AS 'SELECT * FROM notes WHERE id = $1';
	CREATE FUNCTION api.loose() RETURNS record LANGUAGE sql AS 'SELECT 1 AS a, true AS b';
	INSERT INTO notes VALUES (1, 1, 'one');
`

func TestArgumentsAndResultsAreJSON(t *testing.T) {
	a := startApplication(t, signatures)
	ann := a.token("ann", nil)
	for _, c := range [][3]string{
		{"echo", `{"n": 9007199254740993}`, `9007199254740993`},
		{"echo?numbers=strings", `{"n": "9007199254740993"}`, `"9007199254740993"`},
		{"echo", `{"n": null}`, `null`},
		{"echo", `{"doc": {"a": [1.50]}}`, `{"a": [1.50]}`},
		{"echo", `{"doc": "text"}`, `"text"`},
		{"echo", `{"moods": ["sad", null]}`, `["sad",null]`},
		{"echo", `{"lines": [{"item": "a", "amount": 2}]}`, `[{"item":"a","amount":2}]`},
		{"echo", `{"p": 3}`, `3`},
		{"echo", `{"odd \"name": "'); --"}`, `"'); --!"`},
		{"count_to", `{"n": 3}`, `[1,2,3]`},
		{"count_to", `{"n": 0}`, `[]`},
		{"split", `{"n": 5}`, `{"half":2,"odd":true}`},
		{"total", `{"ns": [1, 2]}`, `3`},
		{"note", `{"id": 1}`, `{"id":1,"topic":1,"body":"one"}`},
		{"note", `{"id": 2}`, `null`},
		{"loose", ``, `{"a":1,"b":true}`},
		{"notes", ``, `[{"id":1,"body":"one"}]`},
		{"run", `{"statement": "SELECT 1"}`, `null`},
	} {
		a.expectResult(ann, c[0], c[1], c[2])
	}
	for _, c := range []struct {
		function, args string
		status         int
		code           string
	}{
		{"echo", `{}`, 404, "42883"},
		{"echo", `{"n": 1, "extra": 2}`, 404, "42883"},
		{"twin", `{"x": 1}`, 400, "42725"},
		{"anything", `{"x": 1}`, 400, "0A000"},
		{"echo", `{"n": "many"}`, 400, "22P02"},
		{"echo", `{"p": 0}`, 400, "23514"},
		{"echo", `{"p": null}`, 400, "23502"},
		{"echo", `{"lines": [{"item": "a", "amount": 0}]}`, 400, "23514"},
		{"echo", `{"odd \"name": "\u0000"}`, 400, "22P05"},
		{"echo", `[1]`, 400, "08P01"},
		{"echo?n=1", ``, 400, "08P01"},
		{"echo?numbers=roman", `{"n": 1}`, 400, "22023"},
		{"echo", `{"doc": "` + strings.Repeat("x", web.MaxCallBody) + `"}`, 400, "54000"},
		{"add", `{"id": 1}`, 409, "23505"},
		{"run", `{"statement": "DELETE FROM notes; SELECT 1 / 0"}`, 400, "22012"},
	} {
		t.Logf("%s %.40s", c.function, c.args)
		a.expectRefusal(a.post(ann, c.function, c.args), c.status, c.code)
	}
	a.db.ExpectRows("SELECT id FROM notes", "1")
}

func TestAWatchedFunctionIsIncrementalAndOrdered(t *testing.T) {
	a := startApplication(t, signatures+"INSERT INTO notes VALUES (2, 1, 'two'), (4, 1, 'four')")
	ws := a.login("ann", nil)
	ws.subscribe(1, object{"function": "notes", "args": object{"topic": 1}, "positions": true})
	ws.expectDiffs(`1 snapshot +[[4,"four"],[2,"two"],[1,"one"]] -[]`)
	a.db.MustExec("INSERT INTO notes VALUES (3, 1, 'three'), (5, 2, 'five')")
	got := ws.expect("diffs").Diffs[0]
	equal(t, got.String()+" at "+string(got.AddedAt), `diff +[[3,"three"]] -[[1,"one"]] at [1]`)
	a.db.ExpectRows("SELECT mode, runs FROM eddy.subscriptions", "incremental|1")

	watch := func(parameters ...string) string {
		return subscribeURL(append(parameters, "token", a.token("ann", nil))...)
	}
	a.stream(watch("function", "notes", "args", `{"topic": 2}`, "format", "objects")).expectDiff(`snapshot +[{"id":5,"body":"five"}] -[]`)
	a.stream(watch("function", "notes", "sort", "2")).expectDiff(`snapshot +[[4,"four"],[3,"three"],[2,"two"]] -[]`)
	a.stream(watch("function", "echo", "args", `{"p": 3}`, "format", "objects")).expectDiff(`snapshot +[{"echo":3}] -[]`)
	a.stream(watch("function", "split", "args", `{"n": 3}`)).expectDiff(`snapshot +[[1,true]] -[]`)
	a.stream(watch("function", "echo", "args", `{"p": 0}`)).expectDiff(`error +[] -[] 23514`)
	a.expectRefusal(a.get(watch("function", "add", "args", `{"id": 9}`)), http.StatusBadRequest, "42809")
	a.expectRefusal(a.get(watch("function", "notes", "param", "1")), http.StatusBadRequest, "08P01")
}

func TestASocketsQueriesReportReachingACallsCommit(t *testing.T) {
	a := startApplication(t, "", withQuotas(web.Quotas{Calls: 1000}))
	ws := a.login("ann", nil)
	equal(t, ws.call("add", object{"id": 0, "topic": 2}), "0")
	ws.subscribe(1, object{"function": "notes"})
	ws.expect("diffs")
	const calls = 100
	for id := 1; id <= calls; id++ {
		ws.send("call", object{"id": id, "function": "add", "args": object{"id": id, "topic": 1 + id%2}})
	}
	var commits []int64
	var reached int64
	changes := 0
	for len(commits) < calls || reached < commits[calls-1] {
		m := ws.receive()
		if m.Type == "result" {
			if m.Seq <= reached {
				t.Fatalf("the result of commit %d has come after the diffs of %d", m.Seq, reached)
			}
			commits = append(commits, m.Seq)
			continue
		}
		reached = m.Seq
		for _, d := range m.Diffs {
			changes++
			equal(t, d.Seq, commits[2*changes-1])
		}
		for i := 2*changes + 1; i < len(commits); i += 2 {
			if commits[i] <= reached {
				t.Fatalf("commit %d is reported as reached without the diff of %d", reached, commits[i])
			}
		}
	}
	equal(t, changes, calls/2)
}

const counter = `CREATE FUNCTION api.append(body text) RETURNS bigint LANGUAGE sql
	AS 'INSERT INTO notes SELECT count(*) + 1, 1, $1 FROM notes RETURNING id';`

func (a answer) String() string { return fmt.Sprint(a.Seq, " ", string(a.Result)) }

func TestACallWithAKeyTakesEffectOnce(t *testing.T) {
	a := startApplication(t, counter)
	const key, args = "Idempotency-Key", `{"body": "x"}`
	answers := make([]answer, 8)
	var repeats sync.WaitGroup
	for i := range answers {
		repeats.Go(func() { answers[i] = a.call(a.token("ann", nil), "append", args, key, "k") })
	}
	repeats.Wait()
	first := answers[0]
	equal(t, string(first.Result), "1")
	for _, repeat := range answers {
		equal(t, repeat.String(), first.String())
	}
	equal(t, a.call(a.token("bob", nil), "append", args, key, "k").String(), fmt.Sprint(first.Seq+1, " 2"))
	a.expectRefusal(a.post(a.token("ann", nil), "append", `{"body": "y"}`, key, "k"), http.StatusBadRequest, "22023")
	a.expectRefusal(a.post(a.token("ann", nil), "append", args, key, strings.Repeat("k", 256)), http.StatusBadRequest, "54000")

	a.restart()
	ws := a.login("ann", nil)
	ws.send("call", object{"id": 1, "function": "append", "args": object{"body": "x"}, "key": "k"})
	repeat := ws.expect("result")
	equal(t, answer{repeat.Seq, repeat.Result}.String(), first.String())
	ws.expectDiffs()

	a.expectRefusal(a.post(a.token("ann", nil), "add", `{"id": 2}`, key, "failed"), http.StatusConflict, "23505")
	equal(t, string(a.call(a.token("ann", nil), "append", args, key, "failed").Result), "3")

	a.clock.Advance(idempotency.Retention)
	equal(t, string(a.call(a.token("ann", nil), "append", args, key, "k").Result), "4")
}

func TestARepeatMayWriteItsArgumentsOtherwise(t *testing.T) {
	a := startApplication(t, "CREATE FUNCTION api.keep(doc jsonb) RETURNS void LANGUAGE sql AS 'INSERT INTO notes VALUES (1)'")
	post := func(body string) *http.Response {
		return a.post(a.token("ann", nil), "keep", body, "Idempotency-Key", "k")
	}
	equal(t, post(`{"doc": {"a": "é", "b": 9007199254740993}}`).StatusCode, http.StatusOK)
	equal(t, post(`{"doc":{"b":9007199254740993,"a":"\u00e9"}}`).StatusCode, http.StatusOK)
	a.expectRefusal(post(`{"doc": {"a": "é", "b": 9007199254740992}}`), http.StatusBadRequest, "22023")
}

func TestAKeyIsKeptWithACallThatSpills(t *testing.T) {
	a := startApplication(t, "", harness.WithMemory(server.MinMemory))
	args := object{"statement": "INSERT INTO notes SELECT n, 1, repeat('x', 1000) FROM generate_series(1, 6000) n"}
	first := a.call(a.token("ann", nil), "run", args, "Idempotency-Key", "k")
	a.restart()
	equal(t, a.call(a.token("ann", nil), "run", args, "Idempotency-Key", "k").String(), first.String())
}

func TestAListedOriginMayCall(t *testing.T) {
	const origin = "https://app.example"
	a := startApplication(t, "", func(c *server.Config) { c.HTTPOrigins = origin })
	preflight := a.do(http.MethodOptions, "/v1/call/add", "", "Origin", origin)
	equal(t, preflight.StatusCode, http.StatusNoContent)
	equal(t, strings.Contains(preflight.Header.Get("Access-Control-Allow-Headers"), "Idempotency-Key"), true)
	equal(t, a.post("expired.", "add", "", "Origin", origin).Header.Get("Access-Control-Allow-Origin"), origin)
	a.call(a.token("ann", nil), "add", `{"id": 1}`, "Origin", origin)
	a.expectRefusal(a.post(a.token("ann", nil), "add", `{"id": 2}`, "Origin", "https://other.example"), http.StatusForbidden, "42501")
	a.db.ExpectRows("SELECT id FROM notes", "1")
}

func TestAWatchIsOfTheFunctionAsItIsNowDefined(t *testing.T) {
	a := startApplication(t, "CREATE FUNCTION api.version() RETURNS int STABLE RETURN 1")
	watch := subscribeURL("function", "version", "token", a.token("ann", nil))
	a.stream(watch).expectDiff("snapshot +[[1]] -[]")
	a.db.MustExec("DROP FUNCTION api.version; CREATE FUNCTION api.version() RETURNS text STABLE RETURN 'two'")
	a.stream(watch).expectDiff(`snapshot +[["two"]] -[]`)
	a.db.MustExec("REVOKE ALL ON FUNCTION api.version FROM PUBLIC")
	a.expectRefusal(a.get(watch), http.StatusForbidden, "42501")
}
