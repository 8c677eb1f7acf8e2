package web

import (
	"bufio"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/jonboulle/clockwork"

	"github.com/eddydb/eddy/server"
	"github.com/eddydb/eddy/tests/harness"
	"github.com/eddydb/eddy/wire/web"
)

const roles = orders + `; CREATE USER ann PASSWORD 'pä:ss'; CREATE USER bob; CREATE ROLE staff PASSWORD 'x';
	GRANT SELECT ON orders TO ann; ALTER ROLE postgres PASSWORD 'secret'`

var whoAmI = subscribeURL("query", "SELECT current_user")

func basic(user, password string) string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(user+":"+password))
}

func (s *site) token(body string, headers ...string) string {
	s.t.Helper()
	return decode[struct{ Token string }](s.t, s.body(s.do(http.MethodPost, "/v1/login", body, headers...), http.StatusOK)).Token
}

func TestLogins(t *testing.T) {
	s := start(t, roles)
	token := s.token(`{"user": "ann", "password": "pä:ss"}`)
	for _, events := range []*stream{
		s.stream(whoAmI, "Authorization", basic("ann", "pä:ss")),
		s.stream(whoAmI, "Authorization", "Bearer "+s.token("", "Authorization", basic("ann", "pä:ss"))),
		s.stream(whoAmI + "&token=" + token),
	} {
		events.expectDiff(`snapshot +[["ann"]] -[]`)
	}
	byHeader := s.dial(http.Header{"Authorization": {"Bearer " + token}})
	byHeader.send("login", nil)
	byHeader.expect("ready")
	for _, ws := range []*socket{byHeader, s.socket(object{"token": token}), s.socket(object{"user": "ann", "password": "pä:ss"})} {
		ws.subscribe(1, object{"query": "SELECT current_user"})
		ws.expectDiffs(`1 snapshot +[["ann"]] -[]`)
	}
}

func TestRefusedLogins(t *testing.T) {
	s := start(t, roles)
	for _, c := range [][3]string{
		{"", "", "28P01"}, {"ann", "wrong", "28P01"}, {"nobody", "x", "28P01"}, {"bob", "", "28P01"}, {"staff", "x", "28000"},
	} {
		for _, path := range []string{whoAmI, "/metrics"} {
			s.expectRefusal(s.get(path, "Authorization", basic(c[0], c[1])), http.StatusUnauthorized, c[2])
		}
		s.expectRefusal(s.do(http.MethodPost, "/v1/login", "", "Authorization", basic(c[0], c[1])), http.StatusUnauthorized, c[2])
		ws := s.dial(nil)
		ws.send("login", object{"user": c[0], "password": c[1]})
		ws.expectEnd(c[2], websocket.StatusPolicyViolation)
	}
	s.expectRefusal(s.get(whoAmI), http.StatusUnauthorized, "28P01")
	s.expectRefusal(s.get(whoAmI, "Authorization", "Digest x"), http.StatusUnauthorized, "28000")
	for _, probe := range []string{"/healthz", "/readyz"} {
		equal(t, s.body(s.get(probe), http.StatusOK), "ok\n")
	}
}

func TestTokensEnd(t *testing.T) {
	clock := clockwork.NewFakeClock()
	s := start(t, "CREATE USER ann PASSWORD 'a'", harness.WithClock(clock))
	const ann = `{"user": "ann", "password": "a"}`
	for _, c := range []struct {
		login string
		end   func()
	}{
		{ann, func() { clock.Advance(web.TokenLifetime) }},
		{ann, s.restart},
		{ann, func() { s.db.MustExec("ALTER ROLE ann VALID UNTIL '1980-01-01'") }},
		{ann, func() { s.db.MustExec("ALTER ROLE ann NOLOGIN") }},
		{ann, func() { s.db.MustExec("ALTER ROLE ann PASSWORD 'b'") }},
		{"", func() { s.db.MustExec("ALTER ROLE postgres PASSWORD 'b'") }},
	} {
		s.db.MustExec("ALTER ROLE ann LOGIN PASSWORD 'a' VALID UNTIL 'infinity'")
		token := s.token(c.login)
		s.stream(whoAmI + "&token=" + token)
		c.end()
		s.expectRefusal(s.get(whoAmI+"&token="+token), http.StatusUnauthorized, "28000")
	}
	token := s.token(ann)
	s.expectRefusal(s.do(http.MethodPost, "/v1/login", "", "Authorization", "Bearer "+token), http.StatusUnauthorized, "28000")
	raw, _ := base64.RawURLEncoding.DecodeString(token)
	forgeries := []string{"x", token[1:], token + "AAAA"}
	for i := range raw {
		changed := slices.Clone(raw)
		changed[i] ^= 1
		forgeries = append(forgeries, base64.RawURLEncoding.EncodeToString(changed))
	}
	for _, forged := range forgeries {
		s.expectRefusal(s.get(whoAmI+"&token="+forged), http.StatusUnauthorized, "28000")
	}
}

func TestPrivileges(t *testing.T) {
	s := start(t, roles+"; CREATE TABLE secrets (n int)")
	ann := []string{"Authorization", basic("ann", "pä:ss")}
	for _, path := range []string{subscribeURL("query", "TABLE secrets"), subscribeURL("table", "secrets"), "/metrics"} {
		s.expectRefusal(s.get(path, ann...), http.StatusForbidden, "42501")
	}
	s.db.MustExec("GRANT pg_read_all_stats TO ann")
	s.body(s.get("/metrics", ann...), http.StatusOK)

	rows, changes := s.stream(subscribeURL("query", "SELECT count(*) FROM orders"), ann...),
		s.stream(subscribeURL("table", "orders"), ann...)
	rows.expectDiff("snapshot +[[2]] -[]")
	s.db.MustExec("REVOKE SELECT ON orders FROM ann; DELETE FROM orders WHERE id = 1")
	rows.expectDiff("error +[] -[] 42501")
	changes.expectEnd("42501")
	s.db.MustExec("GRANT SELECT ON orders TO ann")
	rows.expectDiff("diff +[[1]] -[[2]]")
	s.db.MustExec("REVOKE CONNECT ON DATABASE postgres FROM PUBLIC")
	s.expectRefusal(s.get(whoAmI, ann...), http.StatusForbidden, "42501")
}

func TestOrigins(t *testing.T) {
	s := start(t, orders, func(config *server.Config) { config.HTTPOrigins = "HTTPS://App.example:443/, http://localhost:3000" })
	for _, origin := range []string{"https://app.example", "http://localhost:3000", "http://" + s.HTTPAddr()} {
		for method, status := range map[string]int{http.MethodGet: http.StatusOK, http.MethodOptions: http.StatusNoContent} {
			response := s.do(method, whoAmI, "", "Origin", origin, "Sec-Fetch-Site", "cross-site")
			equal(t, response.StatusCode, status)
			equal(t, response.Header.Get("Access-Control-Allow-Origin"), origin)
		}
		s.dial(http.Header{"Origin": {origin}})
	}
	for _, path := range []string{whoAmI, "/v1/ws", "/metrics"} {
		for _, origin := range []string{
			"http://app.example", "https://app.example.test", "http://localhost:3001", "http://127.0.0.1", "https://" + s.HTTPAddr(),
			"null",
		} {
			response := s.get(path, "Origin", origin)
			s.expectRefusal(response, http.StatusForbidden, "42501")
			equal(t, response.Header.Get("Access-Control-Allow-Origin"), "")
		}
		s.expectRefusal(s.get(path, "Sec-Fetch-Site", "cross-site"), http.StatusForbidden, "42501")
	}
	for _, list := range []string{"*", "app.example", "https://*.example", "https://app.example/page", "null", "https://u@app.example"} {
		if _, err := web.ParseOrigins(list); err == nil {
			t.Errorf("%q passed for an origin", list)
		}
	}
}

func TestAForeignHostNeedsAPassword(t *testing.T) {
	s := start(t, orders)
	for _, host := range []string{"localhost", "LOCALHOST:80", "[::1]:80", "127.0.0.2"} {
		s.stream(whoAmI, "Host", host)
	}
	for _, host := range []string{"db.example", "localhost.example:80", "127.0.0.1.example"} {
		s.expectRefusal(s.get(whoAmI, "Host", host, "Origin", "http://"+host), http.StatusForbidden, "42501")
	}
	s.stream(whoAmI, "X-Forwarded-For", "127.0.0.1, ::1")
	for _, header := range []string{"X-Forwarded-For", "X-Real-IP"} {
		s.expectRefusal(s.get(whoAmI, header, "127.0.0.1, 192.0.2.1"), http.StatusForbidden, "42501")
	}
	s.db.MustExec("ALTER ROLE postgres PASSWORD 'secret'")
	s.stream(whoAmI, "X-Forwarded-For", "192.0.2.1", "Host", "db.example", "Origin", "https://db.example", "Authorization",
		basic("postgres", "secret"))
}

func TestTheSchemeCountsBehindAProxy(t *testing.T) {
	s := start(t, roles)
	for _, c := range []struct {
		forwarded, origin string
		status            int
	}{
		{"https", "https://db.example", http.StatusOK},
		{"https", "http://db.example", http.StatusForbidden},
		{"HTTPS, http", "https://db.example", http.StatusOK},
		{"wss", "https://db.example", http.StatusOK},
		{"http", "http://db.example", http.StatusOK},
		{"http", "https://db.example", http.StatusForbidden},
		{"", "https://db.example", http.StatusOK},
		{"", "ftp://db.example", http.StatusForbidden},
	} {
		got := s.get("/healthz", "Host", "db.example", "Origin", c.origin, "X-Forwarded-Proto", c.forwarded).StatusCode
		if got != c.status {
			t.Errorf("%+v: got status %d", c, got)
		}
	}
}

func TestConnectionsThatDoNotLogInAreEnded(t *testing.T) {
	s := start(t, orders, func(config *server.Config) { config.StartupTimeout = 2 * time.Second })
	loggedIn, silent := s.socket(nil), s.dial(nil)
	conn, err := net.Dial("tcp", s.HTTPAddr())
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	silent.expectEnd("57014", websocket.StatusTryAgainLater)
	_ = conn.SetDeadline(time.Now().Add(harness.Patience))
	_, err = conn.Read(make([]byte, 1))
	equal(t, err, io.EOF)
	loggedIn.subscribe(1, object{"query": "SELECT 1"})
}

func TestTLS(t *testing.T) {
	donor := httptest.NewTLSServer(nil) // of a certificate, and a client that trusts it
	donor.Close()
	key, err := x509.MarshalPKCS8PrivateKey(donor.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	file := filepath.Join(t.TempDir(), "server.pem")
	both := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: donor.Certificate().Raw}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...)
	if err := os.WriteFile(file, both, 0o600); err != nil {
		t.Fatal(err)
	}
	s := start(t, orders, func(config *server.Config) { config.TLSCert, config.TLSKey = file, file })
	equal(t, s.get(whoAmI).StatusCode, http.StatusBadRequest)
	response, err := donor.Client().Get("https://" + s.HTTPAddr() + whoAmI)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	(&stream{t: t, lines: bufio.NewReader(response.Body)}).expectDiff(`snapshot +[["postgres"]] -[]`)
	conn, _, err := websocket.Dial(s.patience(), "wss://"+s.HTTPAddr()+"/v1/ws", &websocket.DialOptions{HTTPClient: donor.Client()})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = conn.CloseNow() }()
	ws := &socket{conn, t, s.patience()}
	ws.send("login", nil)
	ws.expect("ready")

	for scheme, status := range map[string]int{"https": http.StatusSwitchingProtocols, "http": http.StatusForbidden} {
		options := &websocket.DialOptions{HTTPClient: donor.Client(), HTTPHeader: http.Header{"Origin": {scheme + "://" + s.HTTPAddr()}}}
		conn, response, err := websocket.Dial(s.patience(), "wss://"+s.HTTPAddr()+"/v1/ws", options)
		if err == nil {
			_ = conn.CloseNow()
		}
		equal(t, response.StatusCode, status)
	}
}
