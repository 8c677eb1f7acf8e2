package web

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/MicahParks/jwkset"
	"github.com/coder/websocket"
	"github.com/golang-jwt/jwt/v5"

	"github.com/eddydb/eddy/server"
	"github.com/eddydb/eddy/wire/webtoken"
)

// expectRefusedToken tries every place that takes a token.
func (a *application) expectRefusedToken(token string, status int, code string) {
	a.t.Helper()
	a.expectRefusal(a.post(token, "whoami", ""), status, code)
	a.expectRefusal(a.get(subscribeURL("function", "notes", "token", token)), status, code)
	ws := a.dial(nil)
	ws.send("login", object{"token": token})
	ws.expectEnd(code, websocket.StatusPolicyViolation)
}

func TestBadTokensAreRefused(t *testing.T) {
	a := startApplication(t, "", func(c *server.Config) {
		c.JWT.Audience = "tracker"
		c.JWT.Issuer = "us"
	})
	with := func(name string, value any) jwt.MapClaims {
		changes := object{"aud": []string{"other", "tracker"}, "iss": "us"}
		changes[name] = value
		return a.claims("ann", changes)
	}
	signed := func(name string, value any) string {
		return a.sign(jwt.NewWithClaims(jwt.SigningMethodHS256, with(name, value)), []byte(secret))
	}
	good := with("name", "Ann")
	a.expectResult(signed("name", "Ann"), "whoami", "", `"member ann"`)
	critical := jwt.NewWithClaims(jwt.SigningMethodHS256, good)
	critical.Header["crit"] = []string{"b64"}
	anns, bobs := strings.Split(signed("sub", "ann"), "."), strings.Split(signed("sub", "bob"), ".")
	for name, token := range map[string]string{
		"expired":           signed("exp", a.clock.Now().Unix()),
		"without exp":       signed("exp", nil),
		"exp as text":       signed("exp", "never"),
		"not yet valid":     signed("nbf", a.clock.Now().Add(time.Minute).Unix()),
		"wrong audience":    signed("aud", "other"),
		"no audience":       signed("aud", nil),
		"wrong issuer":      signed("iss", "them"),
		"no issuer":         signed("iss", nil),
		"role not a string": signed("role", []string{"member"}),
		"not jsonb":         signed("name", "\x00"),
		"unsigned":          a.sign(jwt.NewWithClaims(jwt.SigningMethodNone, good), jwt.UnsafeAllowNoneSignatureType),
		"wrongly signed":    a.sign(jwt.NewWithClaims(jwt.SigningMethodHS256, good), []byte(secret+"!")),
		"another algorithm": a.sign(jwt.NewWithClaims(jwt.SigningMethodHS512, good), []byte(secret)),
		"without keys":      newSigner(t, "one").sign(a, good),
		"critical header":   a.sign(critical, []byte(secret)),
		"altered":           anns[0] + "." + bobs[1] + "." + anns[2],
		"too long":          signed("name", strings.Repeat("x", webtoken.MaxTokenBytes)),
		"malformed":         "a.b",
	} {
		t.Log(name)
		a.expectRefusedToken(token, http.StatusUnauthorized, "28000")
	}
}

func TestTokensNameOnlyWebRoles(t *testing.T) {
	a := startApplication(t, `CREATE ROLE outsider; CREATE ROLE boss SUPERUSER IN ROLE eddy_web;
		CREATE ROLE auditor BYPASSRLS IN ROLE eddy_web; CREATE ROLE sql_only IN ROLE eddy_web_sql;
		ALTER ROLE analyst SET role = member`)
	for _, role := range []any{"postgres", "outsider", "boss", "auditor", "sql_only", "eddy_web", "nobody", nil} {
		a.expectRefusedToken(a.token("ann", object{"role": role}), http.StatusForbidden, "42501")
	}
	a.Reconfigure(func(c *server.Config) { c.JWT.Role = "analyst" })
	a.restart()
	a.expectResult(a.token("ann", object{"role": nil}), "whoami", "", `"analyst ann"`)
	a.expectResult(a.token("ann", nil), "whoami", "", `"member ann"`)
	a.db.MustExec("CREATE ROLE eddy_web")
	a.db.ExpectError("42710", "CREATE ROLE eddy_web LOGIN")
	a.db.ExpectError("2BP01", "DROP ROLE eddy_web")
	a.db.ExpectError("0A000", "ALTER ROLE eddy_web RENAME TO other")
}

func TestWithTokensEveryRequestNeedsCredentials(t *testing.T) {
	a := startApplication(t, "CREATE ROLE ops LOGIN SUPERUSER PASSWORD 'ops'")
	for _, path := range []string{subscribeURL("query", "SELECT 1"), "/metrics", "/console/listings/tables"} {
		a.expectRefusal(a.get(path), http.StatusUnauthorized, "28000")
	}
	a.expectRefusal(a.do(http.MethodPost, "/v1/call/whoami", ""), http.StatusUnauthorized, "28000")
	for _, given := range []string{``, `{"user": "postgres"}`, `{"user": "postgres", "password": "anything"}`} {
		a.expectRefusal(a.do(http.MethodPost, "/v1/login", given), http.StatusUnauthorized, "28000")
	}
	a.socket(object{"user": "ops", "password": "ops"})
}

func TestBadTokenSettingsStopTheStart(t *testing.T) {
	empty := filepath.Join(t.TempDir(), "keys.json")
	if err := os.WriteFile(empty, []byte(`{"keys": [{"kty": "oct", "k": "c2VjcmV0"}]}`), 0o600); err != nil {
		t.Fatal(err)
	}
	for want, config := range map[string]webtoken.Config{
		"at least 32 characters": {Secret: "short"},
		"needs --jwt-audience":   {Keys: empty},
		"need --jwt-keys":        {Role: "member"},
		"no public key":          {Keys: empty, Audience: "a"},
		"no such file":           {Keys: empty + "x", Audience: "a"},
		"must be https":          {Keys: "ftp://127.0.0.1/keys", Audience: "a"},
	} {
		_, err := server.Start(server.Config{DataDir: t.TempDir(), Listen: "127.0.0.1:0", HTTP: "127.0.0.1:0", JWT: config})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// signer is one key of an identity provider's.
type signer struct {
	id  string
	key *ecdsa.PrivateKey
}

func newSigner(t *testing.T, id string) signer {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	return signer{id, key}
}

func (s signer) sign(a *application, claims jwt.MapClaims) string {
	token := jwt.NewWithClaims(jwt.SigningMethodES256, claims)
	token.Header["kid"] = s.id
	return a.sign(token, s.key)
}

// keySet also has a key of an unknown type.
func keySet(t *testing.T, signers ...signer) []byte {
	keys := []any{object{"kty": "future"}}
	for _, s := range signers {
		key, err := jwkset.NewJWKFromKey(&s.key.PublicKey, jwkset.JWKOptions{Metadata: jwkset.JWKMetadataOptions{KID: s.id}})
		if err != nil {
			t.Fatal(err)
		}
		keys = append(keys, key.Marshal())
	}
	text, _ := json.Marshal(object{"keys": keys})
	return text
}

func withKeys(source string) func(*server.Config) {
	return func(c *server.Config) {
		c.JWT.Keys = source
		c.JWT.Audience = "tracker"
	}
}

var forTracker = object{"aud": "tracker"}

func TestKeysRotate(t *testing.T) {
	old, next := newSigner(t, "old"), newSigner(t, "next")
	var published atomic.Pointer[[]byte]
	var fetches atomic.Int64
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fetches.Add(1)
		if published.Load() == nil {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		_, _ = w.Write(*published.Load())
	}))
	t.Cleanup(provider.Close)
	a := startApplication(t, "", withKeys(provider.URL))
	by := func(s signer) string { return s.sign(a, a.claims("ann", forTracker)) }
	a.expectRefusal(a.post(by(old), "whoami", ""), http.StatusServiceUnavailable, "57P03")

	published.Store(new(keySet(t, old)))
	a.clock.Advance(webtoken.MinReloadInterval)
	a.expectResult(by(old), "whoami", "", `"member ann"`)
	published.Store(new(keySet(t, old, next)))
	a.expectRefusedToken(by(next), http.StatusUnauthorized, "28000")
	equal(t, fetches.Load(), 2)
	a.clock.Advance(webtoken.MinReloadInterval)
	a.expectResult(by(next), "whoami", "", `"member ann"`)

	published.Store(nil)
	a.clock.Advance(webtoken.MaxKeyAge)
	a.expectResult(by(old), "whoami", "", `"member ann"`)
	published.Store(new(keySet(t, next)))
	a.clock.Advance(webtoken.MinReloadInterval)
	a.expectRefusedToken(by(old), http.StatusUnauthorized, "28000")
}

func TestAPublicKeyIsNeverASecret(t *testing.T) {
	provider := newSigner(t, "one")
	file, set := filepath.Join(t.TempDir(), "keys.json"), keySet(t, provider)
	if err := os.WriteFile(file, append([]byte("\uFEFF"), set...), 0o600); err != nil {
		t.Fatal(err)
	}
	a := startApplication(t, "", withKeys(file))
	public, _ := x509.MarshalPKIXPublicKey(&provider.key.PublicKey)
	for _, alsoSecret := range []string{"", secret} {
		a.Reconfigure(func(c *server.Config) { c.JWT.Secret = alsoSecret })
		a.restart()
		claims := a.claims("ann", forTracker)
		a.expectResult(provider.sign(a, claims), "whoami", "", `"member ann"`)
		a.expectRefusedToken(newSigner(t, "one").sign(a, claims), http.StatusUnauthorized, "28000")
		for _, key := range [][]byte{public, set, {0}} {
			confused := jwt.NewWithClaims(jwt.SigningMethodHS256, claims)
			confused.Header["kid"] = provider.id
			a.expectRefusedToken(a.sign(confused, key), http.StatusUnauthorized, "28000")
		}
	}
}

func TestAConnectionEndsWithItsToken(t *testing.T) {
	a := startApplication(t, "")
	expiring, refreshed := a.login("ann", nil), a.login("ann", nil)
	stream := a.stream(subscribeURL("function", "notes", "token", a.token("ann", nil)))
	stream.expectDiff("snapshot +[] -[]")
	a.clock.Advance(time.Hour - time.Second)
	refreshed.refresh(a.token("ann", nil))
	a.clock.Advance(time.Second)
	expiring.expectEnd("28000", websocket.StatusPolicyViolation)
	stream.expectEnd("28000")
	equal(t, refreshed.call("whoami", nil), `"member ann"`)
	a.clock.Advance(time.Hour)
	refreshed.expectEnd("28000", websocket.StatusPolicyViolation)
}

func TestABadRefreshEndsTheSocket(t *testing.T) {
	a := startApplication(t, "")
	for token, code := range map[string]string{
		a.token("bob", nil): "28000", a.token("ann", object{"iss": "them"}): "28000", a.token("ann", object{"exp": 1}): "28000",
		"": "28000", a.token("ann", object{"role": "postgres"}): "42501",
	} {
		ws := a.login("ann", nil)
		ws.send("refresh", object{"token": token})
		ws.expectEnd(code, websocket.StatusPolicyViolation)
	}
}

func TestSubscriptionsFollowARefreshedRole(t *testing.T) {
	a := startApplication(t, `CREATE ROLE editor IN ROLE analyst;
		CREATE FUNCTION api.role() RETURNS name STABLE LANGUAGE sql AS 'SELECT current_user'`)
	ws := a.login("ann", object{"role": "analyst"})
	ws.subscribe(1, object{"function": "role"})
	ws.expectDiffs(`1 snapshot +[["analyst"]] -[]`)
	ws.subscribe(2, object{"function": "notes", "args": object{"topic": 2}})
	ws.expectDiffs(`2 snapshot +[] -[]`)
	ws.subscribe(3, object{"tables": []string{"notes"}})

	ws.refresh(a.token("ann", object{"role": "editor"}))
	ws.expectDiffs(`1 snapshot +[["editor"]] -[]`, `2 snapshot +[] -[]`)
	a.db.MustExec("INSERT INTO notes VALUES (1)")
	equal(t, ws.expect("changes").Changes[0].String(), `insert notes {"id":1}`)

	ws.refresh(a.token("ann", nil))
	ws.expectFailedSubscription(3, "42501")
	ws.expectDiffs(`1 snapshot +[["member"]] -[]`, `2 snapshot +[] -[]`)
	a.db.MustExec("INSERT INTO notes VALUES (2, 2, 'two')")
	ws.expectDiffs(`2 diff +[[2,"two"]] -[]`)
	a.db.ExpectRows("SELECT owner, count(*) FROM eddy.subscriptions GROUP BY 1", "member|2")
}

func TestRevokingEndsATokensAccess(t *testing.T) {
	a := startApplication(t, "")
	watch := func(role string, request object) *socket {
		ws := a.login("ann", object{"role": role})
		ws.subscribe(1, request)
		ws.expect("diffs")
		return ws
	}
	ws := watch("analyst", object{"query": "TABLE notes"})
	a.db.MustExec("REVOKE eddy_web_sql FROM analyst; INSERT INTO notes VALUES (1)")
	ws.expectEnd("42501", websocket.StatusPolicyViolation)

	for _, change := range [][2]string{
		{"REVOKE EXECUTE ON FUNCTION api.notes FROM PUBLIC", "GRANT EXECUTE ON FUNCTION api.notes TO PUBLIC"},
		{"REVOKE USAGE ON SCHEMA api FROM member", "GRANT USAGE ON SCHEMA api TO member"},
	} {
		ws = watch("member", object{"function": "notes"})
		a.db.MustExec(change[0] + "; UPDATE notes SET body = concat(body, 'x')")
		ws.expectDiffs("1 error +[] -[] 42501")
		ws.expectFailedCall("notes", nil, "42501")
		a.db.MustExec(change[1])
	}
	for _, change := range [][2]string{
		{"ALTER ROLE member BYPASSRLS", "ALTER ROLE member NOBYPASSRLS"},
		{"ALTER ROLE member SUPERUSER", "ALTER ROLE member NOSUPERUSER"},
		{"REVOKE eddy_web FROM member", "GRANT eddy_web TO member"},
	} {
		ws = watch("member", object{"function": "notes"})
		a.db.MustExec(change[0] + "; UPDATE notes SET body = concat(body, 'x')")
		ws.expectEnd("42501", websocket.StatusPolicyViolation)
		a.db.MustExec(change[1])
	}
}

func TestSubscriptionsAndCallsGoByTheLatestClaims(t *testing.T) {
	a := startApplication(t, `ALTER TABLE notes ENABLE ROW LEVEL SECURITY;
		CREATE POLICY own ON notes USING (body = eddy.jwt() ->> 'team');
		INSERT INTO notes VALUES (1, 1, 'red'), (2, 1, 'blue')`)
	red := object{"team": "red", "role": "analyst"}
	ann, bob := a.login("ann", red), a.login("bob", red)
	for _, ws := range []*socket{ann, bob} {
		ws.subscribe(1, object{"function": "notes"})
		ws.expectDiffs(`1 snapshot +[[1,"red"]] -[]`)
	}
	changes := a.login("ann", red)
	changes.subscribe(1, object{"tables": []string{"notes"}})
	ann.expectFailedCall("add", object{"id": 3, "body": "blue"}, "42501")

	blue := a.token("ann", object{"team": "blue", "role": "analyst"})
	ann.refresh(blue)
	changes.refresh(blue)
	ann.expectDiffs(`1 snapshot +[[2,"blue"]] -[]`)
	a.db.MustExec("INSERT INTO notes VALUES (3, 1, 'red'), (4, 1, 'blue')")
	ann.expectDiffs(`1 diff +[[4,"blue"]] -[]`)
	bob.expectDiffs(`1 diff +[[3,"red"]] -[]`)
	equal(t, fmt.Sprint(changes.expect("changes").Changes), `[insert notes {"id":4}]`)
	equal(t, ann.call("add", object{"id": 5, "body": "blue", "topic": 2}), "5")
	a.db.ExpectRows("SELECT DISTINCT mode FROM eddy.subscriptions ORDER BY 1", "incremental", "row-level")
}
