package program

import (
	"context"
	"errors"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/eddydb/eddy/tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

const anyPort = "127.0.0.1:0"

// expectRefusal runs "eddy serve", which must exit with status 1 and a line that holds want.
func expectRefusal(t *testing.T, want string, args ...string) {
	t.Helper()
	binary := harness.Binary(t)
	ctx, cancel := context.WithTimeout(t.Context(), harness.Patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, binary, append([]string{"serve"}, args...)...)
	cmd.Dir = t.TempDir()
	out, err := cmd.CombinedOutput()
	exit, ok := errors.AsType[*exec.ExitError](err)
	if !ok || exit.ExitCode() != 1 || !strings.Contains(string(out), want) || strings.Count(string(out), "\n") != 1 {
		t.Fatalf("%q: got %v with %q, want status 1 with %q", args, err, out, want)
	}
}

func expectNoFolder(t *testing.T, dir string) {
	t.Helper()
	if _, err := os.Stat(dir); !errors.Is(err, os.ErrNotExist) {
		t.Fatalf("%s: got %v, want it not to exist", dir, err)
	}
}

func occupyPort(t *testing.T) (addr, port string) {
	t.Helper()
	listener, err := net.Listen("tcp", anyPort)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	addr = listener.Addr().String()
	return addr, addr[strings.LastIndex(addr, ":"):]
}

func TestFolderInUse(t *testing.T) {
	first := harness.StartProcess(t)
	expectRefusal(t, "in use by another server", "--data", first.DataDir, "--listen", anyPort)
	first.Connect(t).MustExec("CREATE TABLE t (a int)")
}

func TestNewerFormat(t *testing.T) {
	p := harness.StartProcess(t)
	p.Stop()
	if err := os.WriteFile(filepath.Join(p.DataDir, "FORMAT"), []byte("999\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	expectRefusal(t, "it has format 999", "--data", p.DataDir, "--listen", anyPort)
}

func TestPortInUse(t *testing.T) {
	addr, _ := occupyPort(t)
	expectRefusal(t, "--listen: listen tcp "+addr+": bind: address already in use", "--listen", addr)
}

// The port is taken, so a server that tried to bind first would give another message.
func TestOnlyLoopback(t *testing.T) {
	_, port := occupyPort(t)
	dir := filepath.Join(t.TempDir(), "data")
	for _, host := range []string{"", "0.0.0.0", "[::]"} {
		expectRefusal(t, "is not a loopback address", "--data", dir, "--listen", host+port)
	}
	expectRefusal(t, "--listen takes HOST:PORT", "--data", dir, "--listen", "5433")
	expectNoFolder(t, dir)

	p := harness.StartProcess(t)
	p.Stop()
	expectRefusal(t, "the superuser has no password", "--data", p.DataDir, "--listen", port)
}

func TestVariables(t *testing.T) {
	taken, _ := occupyPort(t)
	dir := filepath.Join(t.TempDir(), "data")
	t.Setenv("EDDY_LISTEN", taken)
	t.Setenv("EDDY_DATA", dir)
	p := harness.StartProcess(t) // whose flags win
	expectNoFolder(t, dir)
	expectRefusal(t, taken)
	t.Setenv("EDDY_DATA", p.DataDir)
	expectRefusal(t, "in use by another server", "--listen", anyPort)
}

func TestPasswordVariable(t *testing.T) {
	t.Setenv("EDDY_PASSWORD", "open sesame")
	p := harness.StartProcess(t)
	p.As("postgres", "open sesame").Connect(t).ExpectRows("SELECT current_user", "postgres")
	if _, err := pgx.Connect(t.Context(), p.As("postgres", "wrong").URL()); harness.SQLState(err) != "28P01" {
		t.Errorf("a wrong password: got %v", err)
	}
	if strings.Contains(p.Log(), "sesame") {
		t.Errorf("the log has the password:\n%s", p.Log())
	}
}

func TestTLSFlags(t *testing.T) {
	expectRefusal(t, "--tls-cert and --tls-key go together", "--listen", anyPort, "--tls-cert", "server.crt")
	t.Setenv("EDDY_TLS_KEY", "server.key")
	expectRefusal(t, "--tls-cert: open server.crt", "--listen", anyPort, "--tls-cert", "server.crt")
}
