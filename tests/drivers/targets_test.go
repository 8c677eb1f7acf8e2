//go:build full

package drivers

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/eddydb/eddy/server"
	"github.com/eddydb/eddy/tests/harness"
)

// targets are the servers that each program runs on. Start returns the program's environment.
var targets = []struct {
	name  string
	start func(*testing.T) []string
}{
	{"postgres", func(t *testing.T) []string {
		return environment(asOwner(t, harness.StartPostgres(t)), "disable")
	}},
	{"eddy", func(t *testing.T) []string {
		certificate, key := saveCertificate(t)
		eddy := harness.StartEddy(t, func(config *server.Config) { config.TLSCert, config.TLSKey = certificate, key })
		return append(environment(asOwner(t, eddy.Endpoint), "verify-full"), "PGSSLROOTCERT="+certificate,
			"NODE_EXTRA_CA_CERTS="+certificate)
	}},
	{"pgbouncer", func(t *testing.T) []string {
		return environment(harness.StartPgBouncer(t, asOwner(t, harness.StartEddy(t).Endpoint)), "disable")
	}},
}

var ownersMade atomic.Int64

// asOwner makes a role that is no superuser, and a database that it owns.
func asOwner(t *testing.T, at harness.Endpoint) harness.Endpoint {
	const password = "pässword: 100%"
	name := fmt.Sprint("shop", ownersMade.Add(1))
	admin := at.Connect(t)
	admin.MustExec(fmt.Sprintf("CREATE ROLE %s LOGIN PASSWORD '%s'", name, password))
	admin.MustExec(fmt.Sprintf("CREATE DATABASE %s OWNER %[1]s", name))
	at.Database = name
	return at.As(name, password)
}

// saveCertificate writes httptest's certificate for loopback, and its key, to files.
func saveCertificate(t *testing.T) (certificatePath, keyPath string) {
	lender := httptest.NewTLSServer(nil)
	defer lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	save := func(kind string, data []byte) string {
		path := filepath.Join(t.TempDir(), "server.pem")
		if err := os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: data}), 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	return save("CERTIFICATE", lender.Certificate().Raw), save("PRIVATE KEY", key)
}

// environment has nothing of the caller's that could lead a driver to another server.
func environment(at harness.Endpoint, sslMode string) []string {
	host, port, _ := net.SplitHostPort(at.Addr)
	return []string{
		"PATH=" + os.Getenv("PATH"), "LC_ALL=C.UTF-8", "DATABASE_URL=" + strings.Replace(at.URL(), "sslmode=disable",
			"sslmode="+sslMode, 1),
		"PGHOST=" + host, "PGPORT=" + port, "PGDATABASE=" + at.Database, "PGUSER=" + at.User, "PGPASSWORD=" + at.Password,
		"PGSSLMODE=" + sslMode,
	}
}
