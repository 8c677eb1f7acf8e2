package web

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/jonboulle/clockwork"

	"github.com/eddydb/eddy/server"
	"github.com/eddydb/eddy/tests/harness"
	"github.com/eddydb/eddy/wire/web"
)

const secret = "a secret of thirty-two characters"

const notes = `
	CREATE ROLE member IN ROLE eddy_web;
	CREATE ROLE analyst IN ROLE member, eddy_web_sql;
	CREATE SCHEMA api;
	GRANT USAGE ON SCHEMA api TO member;
	CREATE TABLE notes (id int PRIMARY KEY, topic int NOT NULL DEFAULT 1, body text);
	GRANT ALL ON notes TO member;
	CREATE FUNCTION api.notes(topic int DEFAULT 1) RETURNS TABLE (id int, body text) STABLE LANGUAGE sql
		AS 'SELECT id, body FROM notes n WHERE n.topic = $1 ORDER BY id DESC LIMIT 3';
	CREATE FUNCTION api.add(id int, body text DEFAULT '', topic int DEFAULT 1) RETURNS int LANGUAGE sql
		AS 'INSERT INTO notes VALUES ($1, $3, $2) RETURNING id';
	CREATE FUNCTION api.whoami() RETURNS text STABLE LANGUAGE sql
		AS $$SELECT current_user || ' ' || (current_setting('request.jwt.claims')::jsonb ->> 'sub')$$;
	CREATE FUNCTION api.run(statement text) RETURNS void LANGUAGE plpgsql AS 'BEGIN EXECUTE statement; END';
	CREATE FUNCTION api.ask(query text) RETURNS text LANGUAGE plpgsql AS 'DECLARE a text; BEGIN EXECUTE query INTO a; RETURN a; END';
`

// application is a site that accepts tokens. Its clock stands still.
type application struct {
	*site
	clock *clockwork.FakeClock
}

func startApplication(t *testing.T, setUp string, options ...harness.Option) *application {
	clock := clockwork.NewFakeClockAt(time.Now().Truncate(time.Second))
	withTokens := func(c *server.Config) {
		c.JWT.Secret = secret
		c.Quotas.StatementTime = cmp.Or(c.Quotas.StatementTime, harness.Patience) // which goes by the real clock
	}
	return &application{start(t, notes+setUp, append(options, withTokens, harness.WithClock(clock))...), clock}
}

func withQuotas(quotas web.Quotas) harness.Option {
	return func(c *server.Config) { c.Quotas = quotas }
}

// claims are those of a member for an hour, with some changed. A nil leaves one out.
func (a *application) claims(user string, changes object) jwt.MapClaims {
	claims := jwt.MapClaims{"sub": user, "role": "member", "exp": a.clock.Now().Add(time.Hour).Unix()}
	maps.Copy(claims, changes)
	maps.DeleteFunc(claims, func(_ string, value any) bool { return value == nil })
	return claims
}

func (a *application) sign(token *jwt.Token, key any) string {
	a.t.Helper()
	text, err := token.SignedString(key)
	if err != nil {
		a.t.Fatal(err)
	}
	return text
}

func (a *application) token(user string, changes object) string {
	return a.sign(jwt.NewWithClaims(jwt.SigningMethodHS256, a.claims(user, changes)), []byte(secret))
}

func (a *application) login(user string, changes object) *socket {
	a.t.Helper()
	return a.socket(object{"token": a.token(user, changes)})
}

func (a *application) post(token, function string, args any, headers ...string) *http.Response {
	a.t.Helper()
	body, isText := args.(string)
	if !isText {
		encoded, _ := json.Marshal(args)
		body = string(encoded)
	}
	return a.do(http.MethodPost, "/v1/call/"+function, body, append(headers, "Authorization", "Bearer "+token)...)
}

type answer struct {
	Seq    int64
	Result json.RawMessage
}

func (a *application) call(token, function string, args any, headers ...string) answer {
	a.t.Helper()
	return decode[answer](a.t, a.body(a.post(token, function, args, headers...), http.StatusOK))
}

func (a *application) expectResult(token, function string, args any, want string) {
	a.t.Helper()
	equal(a.t, string(a.call(token, function, args).Result), want)
}

// call returns the result of a call that changes none of the socket's queries.
func (ws *socket) call(function string, args object) string {
	ws.t.Helper()
	ws.send("call", object{"id": 1, "function": function, "args": args})
	result := ws.expect("result")
	ws.expectDiffs()
	return string(result.Result)
}

func (ws *socket) expectFailedCall(function string, args object, code string) {
	ws.t.Helper()
	ws.send("call", object{"id": 7, "function": function, "args": args})
	if m := ws.expect("error"); m.Error.Code != code || m.CallID == nil || *m.CallID != 7 {
		ws.t.Fatalf("%s %v: got %+v, want the call to fail with %s", function, args, m, code)
	}
}

func (ws *socket) expectFailedSubscription(id int64, code string) {
	ws.t.Helper()
	if m := ws.expect("error"); m.Error.Code != code || m.ID == nil || *m.ID != id {
		ws.t.Fatalf("got %+v, want subscription %d to end with %s", m, id, code)
	}
}

func (ws *socket) refresh(token string) {
	ws.t.Helper()
	ws.send("refresh", object{"token": token})
	ws.expect("refreshed")
}
