package web

import (
	"net/http"
	"testing"

	"github.com/coder/websocket"
)

func TestAHolderCannotChangeItsClaimsOrRole(t *testing.T) {
	a := startApplication(t, `
		CREATE ROLE other; GRANT other TO member; GRANT CREATE ON SCHEMA api TO member;
		CREATE FUNCTION api.as_owner() RETURNS text SECURITY DEFINER LANGUAGE sql
			AS $$SELECT set_config('request.jwt.claims', '{}', true)$$`)
	ws := a.login("ann", object{"role": "analyst"})
	for _, statement := range []string{
		`SET request.jwt.claims = '{"sub": "bob"}'`, `SET LOCAL "Request.JWT.Claims" = '{}'`, `RESET request.jwt.claims`,
		`SELECT set_config('request.jwt.claims', '{}', false)`, `SELECT set_config('request.jwt.claim.sub', 'bob', true)`,
		`SET ROLE other`, `SET LOCAL ROLE other`, `RESET ROLE`, `SELECT set_config('role', 'other', true)`,
		`SET SESSION AUTHORIZATION other`, `SET SESSION AUTHORIZATION DEFAULT`,
		`ALTER ROLE analyst SET request.jwt.claim.sub = 'bob'`,
		`CREATE FUNCTION api.bob() RETURNS int SET request.jwt.claims = '{}' LANGUAGE sql AS 'SELECT 1'`,
		`SELECT api.as_owner()`,
	} {
		ws.expectFailedCall("run", object{"statement": statement}, "42501")
	}
	ws.expectFailedCall("run", object{"statement": "DISCARD ALL"}, "25001")
	equal(t, ws.call("ask", object{"query": "SELECT api.run('RESET ALL')::text || api.whoami()"}), `"analyst ann"`)
	for id, query := range []string{
		`SELECT set_config('request.jwt.claims', '{}', false)`, `SELECT api.run('SET ROLE other')`, `SET ROLE other`,
		`SELECT 1; SET ROLE other`,
	} {
		ws.send("subscribe", object{"subscription_id": id, "query": query})
		ws.expect("error")
	}
	equal(t, ws.call("whoami", nil), `"analyst ann"`)
}

func TestAFunctionCannotSetAHoldersClaims(t *testing.T) {
	a := startApplication(t, "")
	token := a.token("ann", nil)
	for _, clause := range []string{`request.jwt.claims = '{"sub": "bob"}'`, `request.jwt.claim.sub = 'bob'`, `role = analyst`} {
		a.db.MustExec("CREATE OR REPLACE FUNCTION api.other() RETURNS text STABLE SET " + clause + " RETURN api.whoami()")
		a.expectRefusal(a.post(token, "other", ""), http.StatusForbidden, "42501")
		a.stream(subscribeURL("function", "other", "token", token)).expectDiff("error +[] -[] 42501")
	}
}

func TestACallLeavesNothingInTheSession(t *testing.T) {
	a := startApplication(t, "")
	ws := a.login("ann", nil)
	ws.call("run", object{"statement": `SET app.tenant = 'other'; SET search_path = api; SELECT pg_advisory_lock(1);
		CREATE TEMP TABLE notes (id int); LISTEN news; PREPARE p AS SELECT 1; DECLARE c CURSOR WITH HOLD FOR SELECT 1`})
	equal(t, ws.call("ask", object{"query": `SELECT concat(current_setting('app.tenant', true), to_regclass('pg_temp.notes'),
		(SELECT count(*) FROM pg_listening_channels()), current_schema)`}), `"0public"`)
	ws.expectFailedCall("run", object{"statement": "CLOSE c"}, "34000")
	ws.expectFailedCall("run", object{"statement": "EXECUTE p"}, "26000")
	equal(t, a.db.Value("SELECT pg_try_advisory_lock(1)"), "t")
}

func TestAHolderReachesOnlyTheAPI(t *testing.T) {
	a := startApplication(t, `GRANT pg_read_all_stats TO member;
		CREATE FUNCTION public.hidden() RETURNS int STABLE LANGUAGE sql AS 'SELECT 1'`)
	token := a.token("ann", nil)
	for _, path := range []string{
		subscribeURL("query", "SELECT 1"), subscribeURL("table", "notes"), "/metrics", "/console/listings/subscriptions",
		subscribeURL("function", "notes", "as", `{"role": "member"}`),
	} {
		a.expectRefusal(a.get(path, "Authorization", "Bearer "+token), http.StatusForbidden, "42501")
	}
	for _, name := range []string{"hidden", "public.hidden", "version", "notes();--"} {
		a.expectRefusal(a.post(token, name, ""), http.StatusNotFound, "42883")
	}
	a.expectRefusal(a.do(http.MethodPost, "/v1/login", "", "Authorization", "Bearer "+token), http.StatusUnauthorized, "28000")
}

func TestHoldersOfOneRoleDoNotReachEachOther(t *testing.T) {
	a := startApplication(t, `SET ROLE member; SUBSCRIBE (name = 'backend') TO notes; RESET ROLE;
		CREATE ROLE other; GRANT other TO member;
		CREATE FUNCTION api.count(view text) RETURNS int STABLE LANGUAGE plpgsql
			AS $$DECLARE n int; BEGIN EXECUTE 'SELECT count(*) FROM ' || view || ' WHERE query ~* ''notes''' INTO n; RETURN n; END$$`)
	a.db.MustExec("SET ROLE member")
	a.db.MustExec("SCHEDULE 'nightly' EVERY 1 DAY AS 'SELECT 1'")
	bob := a.login("bob", nil)
	bob.subscribe(1, object{"function": "notes"})
	bob.expect("diffs")
	ann := a.login("ann", nil)
	equal(t, ann.call("ask", object{"query": "SELECT count(*) FROM eddy.subscriptions"}), `"0"`)
	equal(t, ann.call("ask", object{"query": "SELECT count(*) FROM eddy.tasks"}), `"0"`)
	a.stream(subscribeURL("query", "SELECT count(*) FROM eddy.tasks", "token", a.token("ann", object{"role": "analyst"}))).
		expectDiff("snapshot +[[0]] -[]")
	equal(t, ann.call("ask", object{"query": "SELECT count(client_addr) FROM pg_stat_activity"}), `"1"`)
	for _, view := range []string{"eddy.subscriptions", "pg_stat_activity"} {
		analyst := a.token("ann", object{"role": "analyst"})
		a.expectRefusal(a.get(subscribeURL("query", "TABLE "+view, "token", analyst)), http.StatusBadRequest, "0A000")
		a.stream(subscribeURL("function", "count", "args", `{"view": "`+view+`"}`, "token", analyst)).expectDiff("snapshot +[[0]] -[]")
	}
	for _, statement := range []string{
		"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = 'member' AND pid <> pg_backend_pid()",
		"SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE usename = 'member' AND pid <> pg_backend_pid()",
		"SELECT * FROM eddy.consume('backend')",
		"ALTER ROLE member PASSWORD 'mine'", "ALTER ROLE CURRENT_USER SET app.tenant = 'mine'", "DROP OWNED BY member",
		"REASSIGN OWNED BY member TO other", "ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO PUBLIC",
	} {
		ann.expectFailedCall("run", object{"statement": statement}, "42501")
	}
	for _, statement := range []string{"UNSUBSCRIBE 1", "FETCH SUBSCRIPTION 1", "SCHEDULE 'later' EVERY 1 HOUR AS 'SELECT 1'"} {
		ann.expectFailedCall("run", object{"statement": statement}, "42501")
	}
}

func TestAnAdministratorActsAsAUser(t *testing.T) {
	a := startApplication(t, `CREATE ROLE support LOGIN PASSWORD 'p'; GRANT member TO support WITH ADMIN OPTION;
		CREATE ROLE app LOGIN PASSWORD 'p' IN ROLE member`)
	as := object{"claims": object{"sub": "ann", "role": "member"}}
	ws := a.socket(object{"user": "support", "password": "p", "as": as})
	equal(t, ws.call("whoami", nil), `"member ann"`)
	ws.subscribe(1, object{"query": "SELECT current_user"})
	ws.expectDiffs(`1 snapshot +[["member"]] -[]`)
	a.db.MustExec("REVOKE ADMIN OPTION FOR member FROM support")
	ws.expectEnd("42501", websocket.StatusPolicyViolation)

	ws = a.dial(nil)
	ws.send("login", object{"user": "app", "password": "p", "as": as})
	ws.expectEnd("42501", websocket.StatusPolicyViolation)
}
