package sinks

import (
	"crypto/hmac"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/eddydb/eddy/tests/harness"
)

var (
	signingKey = []byte("thirty-two bytes for a test key.")
	secret     = "whsec_" + base64.StdEncoding.EncodeToString(signingKey)
)

func verify(t *testing.T, r request) {
	t.Helper()
	mac := hmac.New(sha256.New, signingKey)
	fmt.Fprintf(mac, "%s.%s.%s", r.header.Get("webhook-id"), r.header.Get("webhook-timestamp"), r.body)
	if want := "v1," + base64.StdEncoding.EncodeToString(mac.Sum(nil)); r.header.Get("webhook-signature") != want {
		t.Fatalf("got headers %v, want signature %s", r.header, want)
	}
}

func TestSigning(t *testing.T) {
	clock := newWaitClock()
	w := start(t, harness.WithClock(clock))
	w.answerWith(http.StatusInternalServerError)
	w.createSink("max_batch_size = 1, transmit_min_backoff = '1m', secret = '" + secret + "'")
	began := clock.Now()
	w.insert(1, 2)
	wait := clock.next(t)
	w.answerWith(http.StatusOK)
	clock.Advance(wait)
	requests := w.awaitRequests(3)
	for i, r := range requests {
		verify(t, r)
		sameID := r.header.Get("webhook-id") == requests[0].header.Get("webhook-id")
		sent := began.Add(time.Duration(min(i, 1)) * wait)
		if sameID != (i < 2) || r.header.Get("webhook-timestamp") != strconv.FormatInt(sent.Unix(), 10) {
			t.Errorf("request %d has %v", i, r.header)
		}
	}
	w.AwaitRows("SELECT pending FROM eddy.sinks", "0")
	w.MustExec("ALTER SINK s SET (secret = none)")
	w.insert(3)
	if header := w.awaitRequests(4)[3].header; header.Get("webhook-signature") != "" {
		t.Errorf("still signed: %v", header)
	}
}

func writeFile(t *testing.T, contents []byte) string {
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, contents, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestTLS(t *testing.T) {
	for name, save := range map[string]func(string) string{
		"plain":            func(text string) string { return text },
		"byte-order mark":  func(text string) string { return "\ufeff" + text },
		"carriage returns": func(text string) string { return strings.ReplaceAll(text, "\n", "\r") },
	} {
		t.Run(name, func(t *testing.T) { checkTLS(t, save) })
	}
}

func checkTLS(t *testing.T, save func(string) string) {
	writePEM := func(kind string, contents []byte) string {
		text := pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: contents})
		return writeFile(t, []byte(save(string(text))))
	}
	secure := newUnstartedReceiver(t)
	secure.TLS = &tls.Config{ClientAuth: tls.RequireAnyClientCert}
	secure.StartTLS()
	key, err := x509.MarshalPKCS8PrivateKey(secure.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	certFile := writePEM("CERTIFICATE", secure.Certificate().Raw)
	keyFile := writePEM("PRIVATE KEY", key)
	authority, client := fmt.Sprintf(`"ca_cert_file":%q`, certFile), fmt.Sprintf(`"cert_file":%q,"key_file":%q`, certFile, keyFile)

	w := start(t)
	w.MustExec("CREATE SINK s TO $1 WITH (max_batch_delay = 0, transmit_min_backoff = '20ms')", secure.URL)
	set := func(members string) { w.MustExec("ALTER SINK s SET (tls = $1)", "{"+members+"}") }
	w.insert(1)
	w.awaitError("failed to verify certificate")
	set(authority)
	w.awaitError("certificate required")
	set(authority + "," + client + `,"server_name":"wrong.invalid"`)
	w.awaitError("wrong.invalid")
	set(authority + "," + client)
	secure.expect(inserted("1"))
	set(client + `,"insecure_skip_verify":true`)
	w.insert(2)
	secure.expect(inserted("1"), inserted("2"))
}
