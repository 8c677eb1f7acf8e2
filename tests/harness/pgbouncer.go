package harness

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"syscall"
	"testing"
)

var pgBouncerReady = regexp.MustCompile("process up")

// pgBouncerConfig takes the server's connections in turn, so that a client's
// transactions do not all happen to get the same one.
const pgBouncerConfig = `[databases]
* = host=%s port=%s

[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %s
unix_socket_dir =
auth_type = scram-sha-256
auth_file = users
pool_mode = transaction
server_round_robin = 1
ignore_startup_parameters = extra_float_digits
`

// pgBouncerWarmConnections is how many connections PgBouncer has to the server at first.
const pgBouncerWarmConnections = 3

// StartPgBouncer puts PgBouncer, in transaction mode, in front of a server. It lets in the
// endpoint's user, who must have a password.
func StartPgBouncer(t testing.TB, server Endpoint) Endpoint {
	t.Helper()
	addr, started, err := servePgBouncer(server)
	if err != nil {
		t.Fatalf("starting PgBouncer: %v", err)
	}
	t.Cleanup(func() {
		_ = started.end(os.Kill)
		if t.Failed() {
			t.Logf("PgBouncer's log:\n%s", started.stderr())
		}
	})
	server.Addr = addr
	for range pgBouncerWarmConnections {
		c := server.Connect(t)
		c.MustExec("BEGIN")
		defer c.Disconnect()
		defer c.MustExec("COMMIT")
	}
	return server
}

func servePgBouncer(server Endpoint) (addr string, started *child, err error) {
	dir, err := os.MkdirTemp("", "eddy-pgbouncer-")
	if err != nil {
		return "", nil, err
	}
	defer os.RemoveAll(dir) // it has read its files by then
	owner, err := handToPostgresUser(dir)
	if err != nil {
		return "", nil, err
	}
	port, err := freePort()
	if err != nil {
		return "", nil, err
	}
	serverHost, serverPort, _ := net.SplitHostPort(server.Addr)
	for name, text := range map[string]string{
		"pgbouncer.ini": fmt.Sprintf(pgBouncerConfig, serverHost, serverPort, port),
		"users":         fmt.Sprintf("%q %q\n", server.User, server.Password),
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			return "", nil, err
		}
	}
	program, err := exec.LookPath("pgbouncer")
	if err != nil {
		program = "/usr/sbin/pgbouncer" // which Debian keeps off a user's PATH
	}
	cmd := exec.Command(program, "pgbouncer.ini")
	cmd.Dir = dir
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: owner}
	started, _, err = startChild(cmd, pgBouncerReady)
	return "127.0.0.1:" + port, started, err
}
