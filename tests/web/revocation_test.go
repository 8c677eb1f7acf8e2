package web

import (
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/jackc/pgx/v5"
	"github.com/jonboulle/clockwork"

	"github.com/eddydb/eddy/server"
	"github.com/eddydb/eddy/tests/harness"
	"github.com/eddydb/eddy/wire/auth"
	"github.com/eddydb/eddy/wire/web"
)

const annsLogin = `{"user": "ann", "password": "pä:ss"}`

var orderCount = subscribeURL("query", "SELECT count(*) FROM orders")

// watchers are a stream of a query, a stream of a table and a socket, which have had their first results.
type watchers struct {
	rows, changes *stream
	ws            *socket
}

func (s *site) watchAs(authorization string) watchers {
	s.t.Helper()
	w := watchers{
		rows:    s.stream(orderCount, "Authorization", authorization),
		changes: s.stream(subscribeURL("table", "orders"), "Authorization", authorization),
		ws:      s.dial(http.Header{"Authorization": {authorization}}),
	}
	w.rows.data("")
	w.ws.send("login", nil)
	w.ws.expect("ready")
	w.ws.subscribe(1, object{"query": "SELECT count(*) FROM orders"})
	w.ws.expect("diffs")
	return w
}

// expectEnd also checks that nothing comes before the end.
func (w watchers) expectEnd(code string) {
	w.rows.t.Helper()
	w.rows.expectEnd(code)
	w.changes.expectEnd(code)
	w.ws.expectEnd(code, websocket.StatusPolicyViolation)
}

func (w watchers) expectThirdOrder() {
	w.rows.t.Helper()
	w.rows.expectDiff("diff +[[3]] -[[2]]")
	w.changes.expectChanges(`insert orders {"id":3}`)
	w.ws.expectDiffs("1 diff +[[3]] -[[2]]")
}

func TestALockedOutRoleIsSentNothingMore(t *testing.T) {
	for lockOut, code := range map[string]string{
		"DROP OWNED BY ann; DROP ROLE ann":                "28000",
		"ALTER ROLE ann NOLOGIN":                          "28000",
		"ALTER ROLE ann PASSWORD 'new'":                   "28000",
		"ALTER ROLE ann PASSWORD NULL":                    "28000",
		"ALTER ROLE ann VALID UNTIL '2000-01-01'":         "28000",
		"REVOKE CONNECT ON DATABASE postgres FROM PUBLIC": "42501",
	} {
		for name, sql := range map[string]string{"idle": lockOut, "with a write": lockOut + "; INSERT INTO orders VALUES (3)"} {
			t.Run(lockOut+", "+name, func(t *testing.T) {
				s := start(t, roles)
				byPassword, byToken := s.watchAs(basic("ann", "pä:ss")), s.watchAs("Bearer "+s.token(annsLogin))
				s.db.MustExec(sql)
				byPassword.expectEnd(code)
				byToken.expectEnd(code)
			})
		}
	}
}

func TestOtherChangesOfRolesEndNothing(t *testing.T) {
	s := start(t, roles)
	token := s.token(annsLogin)
	w := s.watchAs("Bearer " + token)
	s.db.MustExec("BEGIN; ALTER ROLE ann NOLOGIN; ROLLBACK")
	s.db.MustExec("ALTER ROLE ann CREATEDB VALID UNTIL 'infinity'; ALTER ROLE ann RENAME TO anne; DROP ROLE bob; " +
		"ALTER ROLE postgres PASSWORD 'new'")
	s.db.MustExec("INSERT INTO orders VALUES (3)")
	w.expectThirdOrder()
	s.stream(whoAmI + "&token=" + token).expectDiff(`snapshot +[["anne"]] -[]`)
}

func TestAFirstPasswordEndsTheLoginsThatHadNone(t *testing.T) {
	s := start(t, orders+"; CREATE USER bob; GRANT SELECT ON orders TO bob")
	postgres, bob := s.watchAs(basic("postgres", "")), s.watchAs(basic("bob", ""))
	s.db.MustExec("ALTER ROLE postgres PASSWORD 'secret'")
	postgres.expectEnd("28000")
	bob.expectEnd("28000")
}

func TestConnectionsEndWhenTheirTokenOrPasswordExpires(t *testing.T) {
	clock := clockwork.NewFakeClockAt(time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC))
	s := start(t, roles+"; ALTER ROLE ann VALID UNTIL '2030-01-01 13:00+00'", harness.WithClock(clock))
	byPassword, byToken := s.watchAs(basic("ann", "pä:ss")), s.watchAs("Bearer "+s.token(annsLogin))
	clock.Advance(web.TokenLifetime)
	byToken.expectEnd("28000")
	s.db.MustExec("INSERT INTO orders VALUES (3)")
	byPassword.expectThirdOrder()

	later := s.watchAs(basic("ann", "pä:ss"))
	clock.Advance(time.Hour + time.Second)
	later.expectEnd("28000")
}

func TestALogoutEndsOneToken(t *testing.T) {
	s := start(t, roles)
	first, second := s.token(annsLogin), s.token(annsLogin)
	ended, other, byPassword := s.watchAs("Bearer "+first), s.watchAs("Bearer "+second), s.watchAs(basic("ann", "pä:ss"))
	for range 2 {
		s.body(s.do(http.MethodPost, "/v1/logout", "", "Authorization", "Bearer "+first), http.StatusNoContent)
	}
	ended.expectEnd("28000")
	for _, path := range []string{whoAmI, "/metrics", "/console/listings/tables"} {
		s.expectRefusal(s.get(path, "Authorization", "Bearer "+first), http.StatusUnauthorized, "28000")
	}
	s.db.MustExec("INSERT INTO orders VALUES (3)")
	other.expectThirdOrder()
	byPassword.expectThirdOrder()

	s.db.MustExec("ALTER ROLE ann NOLOGIN")
	s.body(s.do(http.MethodPost, "/v1/logout", `{"token": "`+second+`"}`), http.StatusNoContent)
	s.db.MustExec("ALTER ROLE ann LOGIN")
	s.expectRefusal(s.get(whoAmI+"&token="+second), http.StatusUnauthorized, "28000")
	s.expectRefusal(s.do(http.MethodPost, "/v1/logout", `{"token": "x"}`), http.StatusUnauthorized, "28000")
	s.expectRefusal(s.do(http.MethodPost, "/v1/logout", annsLogin), http.StatusBadRequest, "08P01")
}

func TestWrongPasswordsOnBothPortsShareOneAllowance(t *testing.T) {
	s := start(t, roles)
	began := time.Now()
	var guessers sync.WaitGroup
	for i := range auth.MaxFailures {
		guess := fmt.Sprint("guess", i)
		guessers.Go(func() {
			if _, err := pgx.Connect(t.Context(), s.As("ann", guess).URL()); harness.SQLState(err) != "28P01" {
				t.Errorf("got %v", err)
			}
		})
		guessers.Go(func() {
			if status := s.get(whoAmI, "Authorization", basic("ann", guess)).StatusCode; status != http.StatusUnauthorized {
				t.Errorf("got status %d", status)
			}
		})
	}
	guessers.Wait()
	s.As("ann", "pä:ss").Connect(t).ExpectRows("SELECT current_user", "ann")
	if took := time.Since(began); took < 2*auth.FailureWindow {
		t.Errorf("two windows' guesses and a login took only %v", took)
	}
}

func TestAnEventSourceIsNotTurnedAwayForGood(t *testing.T) {
	s := start(t, orders, func(config *server.Config) { config.MaxConnections = 2 })
	s.stream(whoAmI)
	s.expectRefusal(s.get(whoAmI), http.StatusServiceUnavailable, "53300")
	events := s.stream(subscribeURL("table", "orders"), "Accept", "text/event-stream", "Last-Event-ID", "41-1007")
	events.expectEnd("53300")
	equal(t, events.lastID, "41-1007")
	s.expectRefusal(s.get(whoAmI+"&token=x", "Accept", "text/event-stream"), http.StatusUnauthorized, "28000")
}
