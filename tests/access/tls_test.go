package access

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgproto3"
	"golang.org/x/text/encoding/unicode"

	"github.com/eddydb/eddy/server"
	"github.com/eddydb/eddy/tests/harness"
	"github.com/eddydb/eddy/wire/auth"
)

// newCertificate returns one for 127.0.0.1 that is its own authority, and its key.
func newCertificate(t *testing.T) (cert, key []byte) {
	private, err := ecdsa.GenerateKey(elliptic.P384(), rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	template := &x509.Certificate{
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour), IsCA: true, BasicConstraintsValid: true,
	}
	template.Subject.CommonName = "127.0.0.1"
	cert, certErr := x509.CreateCertificate(rand.Reader, template, template, private.Public(), private)
	key, keyErr := x509.MarshalPKCS8PrivateKey(private)
	if err := errors.Join(certErr, keyErr); err != nil {
		t.Fatal(err)
	}
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})
}

func saved(t *testing.T, content []byte) string {
	path := filepath.Join(t.TempDir(), "file.pem")
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// startWithTLS also returns a URL that insists on the certificate and on channel binding.
func startWithTLS(t *testing.T, options ...harness.Option) (eddy *harness.Eddy, url string) {
	cert, key := newCertificate(t)
	certFile := saved(t, cert)
	withCertificate := func(config *server.Config) { config.TLSCert, config.TLSKey = certFile, saved(t, key) }
	eddy = harness.StartEddy(t, append(options, withPassword(rootPassword), withCertificate)...)
	return eddy, strings.Replace(eddy.As("postgres", rootPassword).URL(), "disable",
		"verify-full&channel_binding=require&sslrootcert="+certFile, 1)
}

func TestTLS(t *testing.T) {
	eddy, url := startWithTLS(t)
	conn, err := pgx.Connect(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = conn.Close(t.Context()) }()

	// Waiting and listening both cut a read short, which TLS must survive.
	plain := eddy.As("postgres", rootPassword).Connect(t)
	if _, err := conn.Exec(t.Context(), "LISTEN news; FETCH SUBSCRIPTION GROUP 'g' WAIT '20 ms'"); err != nil {
		t.Fatal(err)
	}
	plain.MustExec("NOTIFY news, 'hello'")
	if heard, err := conn.WaitForNotification(t.Context()); err != nil || heard.Payload != "hello" {
		t.Fatalf("got %v, %v", heard, err)
	}
	var long string
	if err := conn.QueryRow(t.Context(), "SELECT $1 || $1", strings.Repeat("x", 100_000)).Scan(&long); err != nil || len(long) != 200_000 {
		t.Fatalf("got %d bytes, %v", len(long), err)
	}
	if err := tryURL(t, strings.Replace(url, "sesame", "barley", 1)); harness.SQLState(err) != "28P01" {
		t.Errorf("a wrong password: got %v", err)
	}
	dial(t, eddy.Addr).expectEnd("08P01", &pgproto3.SSLRequest{}, hello("postgres"))
}

// distantListener is on loopback, and says that its clients are on another host.
type distantListener struct{ net.Listener }

type distantConn struct{ net.Conn }

func (l distantListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	return distantConn{conn}, err
}

func (distantConn) RemoteAddr() net.Addr {
	return &net.TCPAddr{IP: net.IPv4(192, 0, 2, 1), Port: 40000}
}

func withDistantClients(config *server.Config) {
	config.ListenTCP = func(addr *net.TCPAddr) (net.Listener, error) {
		listener, err := net.ListenTCP("tcp", addr)
		return distantListener{listener}, err
	}
}

func TestAnotherHostMustUseTLSIfThereIsAny(t *testing.T) {
	eddy, url := startWithTLS(t, withDistantClients)
	if err := tryURL(t, url); err != nil {
		t.Errorf("with TLS: got %v", err)
	}
	dial(t, eddy.Addr).expectEnd("28000", hello("postgres")) // before it is asked for a password

	eddy.Reconfigure(func(config *server.Config) { config.TLSOptional = true })
	eddy.Restart()
	expectLogin(t, eddy.As("postgres", rootPassword), "")

	withoutCertificate := harness.StartEddy(t, withPassword(rootPassword), withDistantClients)
	expectLogin(t, withoutCertificate.As("postgres", rootPassword), "")
}

func TestDirectTLS(t *testing.T) {
	eddy, url := startWithTLS(t, withDistantClients)
	conn, err := pgx.Connect(t.Context(), url+"&sslnegotiation=direct")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = conn.Close(t.Context()) }()
	if _, err := conn.Exec(t.Context(), "FETCH SUBSCRIPTION GROUP 'g' WAIT '20 ms'"); err != nil { // which cuts a read short
		t.Fatal(err)
	}
	var encrypted bool
	if err := conn.QueryRow(t.Context(), "SELECT ssl FROM pg_stat_ssl").Scan(&encrypted); err != nil || !encrypted {
		t.Errorf("got %v, %v", encrypted, err)
	}

	handshake := func(addr string, protocols ...string) (*tls.Conn, error) {
		stream := tls.Client(dial(t, addr).conn, &tls.Config{InsecureSkipVerify: true, NextProtos: protocols})
		return stream, stream.Handshake()
	}
	if _, err := handshake(eddy.Addr, "http/1.1"); err == nil {
		t.Error("a client of another protocol was accepted")
	}
	if _, err := handshake(harness.StartEddy(t).Addr, "postgresql"); err == nil {
		t.Error("a server without a certificate shook hands")
	}
	unnamed, err := handshake(eddy.Addr)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := unnamed.Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
		t.Errorf("without ALPN: got %v, want the connection to end", err)
	}
}

func TestViewOfEncryptedConnections(t *testing.T) {
	eddy, url := startWithTLS(t)
	conn, err := pgx.Connect(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = conn.Close(t.Context()) }()
	admin := eddy.As("postgres", rootPassword).Connect(t)
	admin.MustExec("CREATE USER alice PASSWORD 'key'")
	const connections = "SELECT pid = pg_backend_pid(), ssl, version, cipher LIKE 'TLS%' AND bits >= 128, current_setting('ssl') " +
		"FROM pg_stat_ssl ORDER BY 1"
	admin.ExpectRows(connections, "f|t|TLSv1.3|t|on", "t|f|NULL|NULL|on")
	eddy.As("alice", "key").Connect(t).ExpectRows(connections, "t|f|NULL|NULL|on")
}

func TestCertificateFiles(t *testing.T) {
	cert, key := newCertificate(t)
	for name, vary := range map[string]func([]byte) []byte{
		"CRLF":          func(b []byte) []byte { return bytes.ReplaceAll(b, []byte("\n"), []byte("\r\n")) },
		"CR":            func(b []byte) []byte { return bytes.ReplaceAll(b, []byte("\n"), []byte("\r")) },
		"BOM":           func(b []byte) []byte { return slices.Concat([]byte("\uFEFF"), b) },
		"no last break": bytes.TrimSpace,
		"preamble":      func(b []byte) []byte { return slices.Concat([]byte("Bag Attributes\n\n"), b, []byte("\n\n")) },
		"both in one":   func([]byte) []byte { return slices.Concat(key, cert) },
		"UTF-16": func(b []byte) []byte {
			b, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(b)
			return b
		},
	} {
		if loaded, err := auth.LoadCertificate(saved(t, vary(cert)), saved(t, vary(key))); err != nil || loaded.Hash == nil {
			t.Errorf("%s: got %v", name, err)
		}
	}
	_, otherKey := newCertificate(t)
	binary, _ := pem.Decode(cert)
	for want, files := range map[string][2][]byte{
		"may have been switched":                {key, cert},
		"private key does not match public key": {cert, otherKey},
		"is not in PEM form":                    {binary.Bytes, key},
		"none of them indented":                 {cert, bytes.ReplaceAll(key, []byte("\n"), []byte("\n  "))},
		"--tls-key: ":                           {cert, nil},
		"is encrypted": {
			cert, pem.EncodeToMemory(&pem.Block{Type: "ENCRYPTED PRIVATE KEY", Bytes: []byte("sealed")}),
		},
	} {
		if _, err := auth.LoadCertificate(saved(t, files[0]), saved(t, files[1])); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
