package access

import (
	"errors"
	"io"
	"net"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jonboulle/clockwork"

	"github.com/eddydb/eddy/server"
	"github.com/eddydb/eddy/tests/harness"
)

const rootPassword = "open sesame"

func withPassword(password string) harness.Option {
	return func(config *server.Config) { config.Password = password }
}

func tryURL(t *testing.T, url string) error {
	conn, err := pgx.Connect(t.Context(), url)
	if err == nil {
		err = conn.Close(t.Context())
	}
	return err
}

// expectLogin takes an empty code for a login that succeeds.
func expectLogin(t *testing.T, who harness.Endpoint, code string) {
	t.Helper()
	if err := tryURL(t, who.URL()); harness.SQLState(err) != code || code == "" && err != nil {
		t.Errorf("%s with %q: got %v, want %q", who.User, who.Password, err, code)
	}
}

func TestLoopbackIsTrustedUntilTheSuperuserHasAPassword(t *testing.T) {
	eddy := harness.StartEddy(t)
	admin := eddy.Connect(t)
	expectLogin(t, eddy.As("nobody", ""), "28000")
	admin.MustExec("CREATE USER open; CREATE USER locked PASSWORD 'key'; CREATE ROLE staff PASSWORD 'key'")
	expectLogin(t, eddy.As("open", ""), "")
	expectLogin(t, eddy.As("locked", ""), "28P01")
	expectLogin(t, eddy.As("locked", "key"), "")
	expectLogin(t, eddy.As("nobody", "key"), "28P01")
	expectLogin(t, eddy.As("staff", "wrong"), "28P01")
	expectLogin(t, eddy.As("staff", "key"), "28000")

	admin.MustExec("ALTER USER postgres PASSWORD 'root'")
	for range 2 {
		expectLogin(t, eddy.As("open", ""), "28P01")
		expectLogin(t, eddy.As("postgres", ""), "28P01")
		expectLogin(t, eddy.As("postgres", "root"), "")
		expectLogin(t, eddy.As("locked", "key"), "")
		eddy.Restart()
	}
}

func TestStartupTakesWhatPostgresDoes(t *testing.T) {
	eddy, long := harness.StartEddy(t), strings.Repeat("n", 70)
	admin := eddy.Connect(t)
	admin.MustExec("CREATE USER " + long + " PASSWORD 'key'")
	admin.MustExec("CREATE DATABASE " + long)
	who := eddy.As(long, "key")
	who.Database = long
	expectLogin(t, who, "")
	for value, code := range map[string]string{"false": "", "0": "", "true": "0A000", "database": "0A000"} {
		if err := tryURL(t, who.URL()+"&replication="+value); harness.SQLState(err) != code {
			t.Errorf("replication=%s: got %v, want %q", value, err, code)
		}
	}
}

func TestConfiguredPasswordLetsTheSuperuserBackIn(t *testing.T) {
	eddy := harness.StartEddy(t, withPassword(rootPassword))
	eddy.As("postgres", rootPassword).Connect(t).MustExec("ALTER ROLE postgres NOLOGIN PASSWORD 'forgotten' VALID UNTIL '2000-01-01'")
	expectLogin(t, eddy.As("postgres", rootPassword), "28P01")
	eddy.Restart()
	expectLogin(t, eddy.As("postgres", rootPassword), "")
	eddy.Reconfigure(withPassword(""))
	eddy.Restart()
	expectLogin(t, eddy.As("postgres", ""), "28P01")
	expectLogin(t, eddy.As("postgres", rootPassword), "")
}

func TestPasswords(t *testing.T) {
	clock := clockwork.NewFakeClockAt(time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC))
	eddy := harness.StartEddy(t, withPassword(rootPassword), harness.WithClock(clock))
	admin := eddy.As("postgres", rootPassword).Connect(t)
	admin.MustExec("CREATE USER alice PASSWORD 'first' VALID UNTIL '2030-01-02'")
	eddy.As("alice", "first").Connect(t).MustExec("ALTER ROLE alice PASSWORD 'cafe\u0301'")
	expectLogin(t, eddy.As("alice", "first"), "28P01")
	expectLogin(t, eddy.As("alice", "caf\u00e9"), "")
	clock.Advance(25 * time.Hour)
	expectLogin(t, eddy.As("alice", "caf\u00e9"), "28P01")

	// The verifier of RFC 7677's example, as psql's \password would send it.
	const pencil = "SCRAM-SHA-256$4096:W22ZaJ0SNY7soEsUEjb6gQ==$" +
		"WG5d8oPm3OtcPnkdi4Uo7BkeZkBFzpcXkuLmtbsT4qY=:wfPLwcE6nTWhTAmQ7tl2KeoiWGPlZqQxSrmfPwDl2dU="
	admin.MustExec("ALTER ROLE alice VALID UNTIL 'infinity' PASSWORD '" + pencil + "'")
	expectLogin(t, eddy.As("alice", "pencil"), "")
	expectLogin(t, eddy.As("alice", pencil), "28P01")
	admin.ExpectError("0A000", "ALTER ROLE alice PASSWORD 'md5"+strings.Repeat("0", 32)+"'")
	admin.ExpectError("54000", "ALTER ROLE alice PASSWORD '"+strings.Replace(pencil, "4096", "2000000000", 1)+"'")
	admin.ExpectError("0A000", "ALTER ROLE postgres NOSUPERUSER")
}

func TestConnectPrivilegeAndLimit(t *testing.T) {
	harness.OnEachServer(t, func(t *testing.T, server harness.Endpoint) {
		admin, guest := server.Connect(t), server.As("guest", "")
		admin.MustExec("CREATE USER guest CONNECTION LIMIT 1; REVOKE CONNECT ON DATABASE " + server.Database + " FROM PUBLIC")
		defer admin.MustExec("DROP OWNED BY guest; DROP ROLE guest")
		expectLogin(t, guest, "42501")
		admin.MustExec("ALTER ROLE guest CONNECTION LIMIT -1; GRANT CONNECT ON DATABASE " + server.Database + " TO guest")
		for _, option := range []string{"role=postgres", "session_authorization=postgres", "session_replication_role=replica"} {
			if err := tryURL(t, guest.URL()+"&"+option); harness.SQLState(err) != "42501" {
				t.Errorf("%s: got %v", option, err)
			}
		}
		guest.Connect(t).ExpectRows("SELECT current_user", "guest")
		admin.MustExec("ALTER ROLE guest CONNECTION LIMIT 1")
		expectLogin(t, guest, "53300")
	})
}

type rawClient struct {
	*pgproto3.Frontend
	t    *testing.T
	conn net.Conn
}

func dial(t *testing.T, addr string) rawClient {
	conn, err := net.Dial("tcp", addr)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	_ = conn.SetDeadline(time.Now().Add(harness.Patience))
	return rawClient{pgproto3.NewFrontend(conn, conn), t, conn}
}

func (c rawClient) exchange(messages ...pgproto3.FrontendMessage) pgproto3.BackendMessage {
	c.t.Helper()
	for _, message := range messages {
		c.Send(message)
	}
	flushErr := c.Flush()
	answer, err := c.Receive()
	if err := errors.Join(flushErr, err); err != nil {
		c.t.Fatal(err)
	}
	return answer
}

func (c rawClient) expectEnd(code string, messages ...pgproto3.FrontendMessage) {
	c.t.Helper()
	if answer, ok := c.exchange(messages...).(*pgproto3.ErrorResponse); !ok || answer.Code != code {
		c.t.Fatalf("got %+v, want %s", answer, code)
	} else if _, err := c.Receive(); !errors.Is(err, io.ErrUnexpectedEOF) {
		c.t.Fatalf("got %v, want the connection to end", err)
	}
}

func hello(user string) *pgproto3.StartupMessage {
	return &pgproto3.StartupMessage{
		ProtocolVersion: pgproto3.ProtocolVersion30, Parameters: map[string]string{"user": user, "database": "missing"},
	}
}

func firstMessage(mechanism, text string) *pgproto3.SASLInitialResponse {
	return &pgproto3.SASLInitialResponse{AuthMechanism: mechanism, Data: []byte(text)}
}

func TestUnknownUserLooksLikeAWrongPassword(t *testing.T) {
	eddy := harness.StartEddy(t, withPassword(rootPassword))
	eddy.As("postgres", rootPassword).Connect(t).
		MustExec("CREATE USER known PASSWORD 'key'; CREATE USER bare; CREATE USER stale PASSWORD 'guess' VALID UNTIL '2000-01-01'")
	challenge, salts := regexp.MustCompile(`^r=abc[^,]+,s=([^,]{24}),i=4096$`), map[string]string{}
	for range 2 {
		for _, user := range []string{"known", "bare", "stale", "ghost", "phantom"} {
			c := dial(t, eddy.Addr)
			c.exchange(hello(user))
			answer := c.exchange(firstMessage("SCRAM-SHA-256", "n,,n=,r=abc")).(*pgproto3.AuthenticationSASLContinue)
			parts := challenge.FindStringSubmatch(string(answer.Data))
			if parts == nil {
				t.Fatalf("%s: got the challenge %s", user, answer.Data)
			}
			salts[parts[1]] += user
			got, _ := errors.AsType[*pgconn.PgError](tryURL(t, eddy.As(user, "guess").URL()))
			want := pgconn.PgError{
				Severity: "FATAL", SeverityUnlocalized: "FATAL", Code: "28P01",
				Message: `password authentication failed for user "` + user + `"`,
			}
			if got == nil || *got != want {
				t.Errorf("got %+v, want %+v", got, want)
			}
		}
		eddy.Restart()
	}
	if len(salts) != 5 {
		t.Errorf("got the salts %v, want one a user, which outlives a restart", salts)
	}
}

func TestMalformedExchange(t *testing.T) {
	eddy := harness.StartEddy(t, withPassword(rootPassword))
	for _, first := range []pgproto3.FrontendMessage{
		&pgproto3.Query{String: "SELECT 1"}, &pgproto3.PasswordMessage{Password: rootPassword},
		firstMessage("PLAIN", "n,,n=,r=abc"), firstMessage("SCRAM-SHA-256", ""), firstMessage("SCRAM-SHA-256", "n,a=other,n=,r=abc"),
		firstMessage("SCRAM-SHA-256-PLUS", "p=tls-server-end-point,,n=,r=abc"),
		firstMessage("SCRAM-SHA-256", "p=tls-server-end-point,,n=,r=abc"),
	} {
		c := dial(t, eddy.Addr)
		c.exchange(hello("postgres"))
		c.expectEnd("08P01", first)
	}
	for _, final := range []string{"", "c=biws,r=abc,p=" + strings.Repeat("A", 43) + "=", "c=biws,NONCE,p=", "c=biws,NONCE,p=!"} {
		c := dial(t, eddy.Addr)
		c.exchange(hello("postgres"))
		challenge := c.exchange(firstMessage("SCRAM-SHA-256", "n,,n=,r=abc")).(*pgproto3.AuthenticationSASLContinue)
		nonce, _, _ := strings.Cut(string(challenge.Data), ",")
		c.expectEnd("08P01", &pgproto3.SASLResponse{Data: []byte(strings.Replace(final, "NONCE", nonce, 1))})
	}
}

func TestLoginHasADeadline(t *testing.T) {
	eddy := harness.StartEddy(t, func(config *server.Config) { config.StartupTimeout = time.Second })
	admin := eddy.Connect(t)
	admin.MustExec("CREATE USER slow PASSWORD 'key'")
	silent, halfway := dial(t, eddy.Addr), dial(t, eddy.Addr)
	halfway.exchange(hello("slow"))
	silent.expectEnd("57014")
	halfway.expectEnd("57014")
	admin.ExpectRows("SELECT 1", "1")
}

func TestSilentConnectionsMakeWay(t *testing.T) {
	eddy := harness.StartEddy(t, func(config *server.Config) { config.MaxUnauthenticated = 2 })
	admin := eddy.Connect(t)
	oldest, next := dial(t, eddy.Addr), dial(t, eddy.Addr)
	eddy.Connect(t).ExpectRows("SELECT 1", "1")
	oldest.expectEnd("53300")
	if answer, ok := next.exchange(hello("postgres")).(*pgproto3.AuthenticationOk); !ok {
		t.Errorf("the second connection: got %+v", answer)
	}
	admin.ExpectRows("SELECT 1", "1")
}

type sharedLog struct {
	mu   sync.Mutex
	text strings.Builder
}

func (l *sharedLog) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(p)
}

func TestPasswordsAreNeverShown(t *testing.T) {
	var log sharedLog
	eddy := harness.StartEddy(t, withPassword("hunter2"), harness.WithLog(&log))
	admin := eddy.As("postgres", "hunter2").Connect(t)
	admin.MustExec("CREATE USER alice PASSWORD 'hunter2'")
	expectLogin(t, eddy.As("alice", "hunter2!"), "28P01")
	expectLogin(t, eddy.As("hunter2", "alice"), "28P01")
	for sql, code := range map[string]string{
		"CREATE USER alice PASSWORD 'hunter2'":                                                                  "42710",
		"SCHEDULE 't' ONCE AFTER 0 AS $$SELECT 1; ALTER USER alice PASSWORD 'hunter2'$$":                        "0A000",
		"SCHEDULE 't' ONCE AFTER 0 AS $$SCHEDULE 'u' ONCE AFTER 0 AS $u$CREATE ROLE r PASSWORD 'hunter2'$u$ $$": "0A000",
		"SCHEDULE 't' ONCE AFTER 0 AS $$CREATE SINK s TO 'http://u:hunter2@127.0.0.1'$$":                        "0A000",
		"SCHEDULE 't' ONCE AFTER 0 AS $$ALTER SINK s SET (endpoint = 'u:hunter2@127.0.0.1')$$":                  "0A000",
		"SCHEDULE 't' ONCE AFTER 0 AS $$ALTER SINK s SET (secret = 'hunter2')$$":                                "0A000",
	} {
		if err := admin.ExpectError(code, sql); strings.Contains(err.Message+err.Detail+err.Hint, "hunter2") {
			t.Errorf("%s: got %+v", sql, err)
		}
	}
	admin.MustExec("SCHEDULE 't' ONCE AFTER 1 DAY AS $$ALTER USER alice PASSWORD NULL; CREATE SINK s TO 'http://127.0.0.1/@shop'$$")
	eddy.As("alice", "hunter2").Connect(t).MustExec("ALTER USER alice PASSWORD 'hunter2'")
	admin.ExpectRows("SELECT query FROM pg_stat_activity WHERE usename = 'alice'", "ALTER USER alice PASSWORD <hidden>")
	eddy.Stop()
	if text := log.text.String(); strings.Contains(text, "hunter2") || !strings.Contains(text, "a login was refused") {
		t.Errorf("got the log:\n%s", text)
	}
}
