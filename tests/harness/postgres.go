package harness

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
)

var (
	postgresReady   = regexp.MustCompile("ready to accept connections")
	postgresCluster = sync.OnceValues(startCluster)
	databasesMade   atomic.Int64
)

// StartPostgres returns an empty database in a real PostgreSQL, with UTF8, UTC, the sort order of C and the
// character classes of C.UTF-8. One server is started for all the tests of a package.
func StartPostgres(t testing.TB) Endpoint {
	t.Helper()
	addr, err := postgresCluster()
	if err != nil {
		t.Fatalf("starting PostgreSQL: %v", err)
	}
	name := fmt.Sprintf("test%d", databasesMade.Add(1))
	admin := Endpoint{Addr: addr, Database: defaultDatabase}.Connect(t)
	defer admin.Disconnect()
	admin.MustExec("CREATE DATABASE " + name)
	return Endpoint{Addr: addr, Database: name}
}

func startCluster() (addr string, err error) {
	dir, err := sharedDir("eddy-postgres-")
	if err != nil {
		return "", err
	}
	postgres, err := ServePostgres(dir, "fsync=off", "deadlock_timeout=50ms")
	if err != nil {
		return "", err
	}
	teardowns <- postgres.Stop
	return postgres.Addr, nil
}

// Postgres is a running PostgreSQL server, for a caller that is not a test. Tests use StartPostgres.
type Postgres struct {
	Endpoint
	child *child
}

// ServePostgres makes a cluster in the empty folder dir and serves it on a free loopback port. Each
// setting is "name=value". If the caller is root, the user "postgres" must be able to reach dir.
func ServePostgres(dir string, settings ...string) (*Postgres, error) {
	bin, err := postgresBinDir()
	if err != nil {
		return nil, err
	}
	dir, err = filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	owner, err := handToPostgresUser(dir)
	if err != nil {
		return nil, err
	}
	command := func(program string, args ...string) *exec.Cmd {
		cmd := exec.Command(filepath.Join(bin, program), append([]string{"-D", dir}, args...)...)
		cmd.Dir = os.TempDir()
		cmd.Env = []string{"LC_ALL=C", "TZ=UTC"}
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: owner}
		return cmd
	}
	initdb := command("initdb", "--username=postgres", "--auth=trust", "--locale=C", "--lc-ctype=C.UTF-8", "--encoding=UTF8", "--no-sync")
	if out, err := initdb.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("initdb: %w\n%s", err, out)
	}
	port, err := freePort()
	if err != nil {
		return nil, err
	}
	args := []string{"-h", "127.0.0.1", "-p", port, "--unix_socket_directories=", "--timezone=UTC", "--jit=off"}
	for _, setting := range settings {
		args = append(args, "-c", setting)
	}
	started, _, err := startChild(command("postgres", args...), postgresReady)
	if err != nil {
		return nil, err
	}
	return &Postgres{Endpoint{Addr: "127.0.0.1:" + port, Database: defaultDatabase}, started}, nil
}

// Stop ends the server's sessions and shuts it down.
func (p *Postgres) Stop() error { return p.child.end(syscall.SIGINT) }

// postgresBinDir finds the server's programs, which Debian keeps off the PATH.
func postgresBinDir() (string, error) {
	candidates, _ := filepath.Glob("/usr/lib/postgresql/*/bin")
	if out, err := exec.Command("pg_config", "--bindir").Output(); err == nil {
		candidates = append([]string{strings.TrimSpace(string(out))}, candidates...)
	}
	for _, dir := range candidates {
		if _, err := os.Stat(filepath.Join(dir, "initdb")); err == nil {
			return dir, nil
		}
	}
	return "", errors.New("initdb is neither in `pg_config --bindir` nor in /usr/lib/postgresql/*/bin: install the PostgreSQL server")
}

// handToPostgresUser gives dir to the user "postgres" when the caller is root, which PostgreSQL
// refuses to run as. It returns that user, or nil if the current one will do.
func handToPostgresUser(dir string) (*syscall.Credential, error) {
	if os.Geteuid() != 0 {
		return nil, nil
	}
	account, err := user.Lookup("postgres")
	if err != nil {
		return nil, err
	}
	uid, uidErr := strconv.Atoi(account.Uid)
	gid, gidErr := strconv.Atoi(account.Gid)
	if err := errors.Join(uidErr, gidErr); err != nil {
		return nil, err
	}
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, os.Chown(dir, uid, gid)
}

func freePort() (string, error) {
	listener, err := net.Listen("tcp", anyLoopbackPort)
	if err != nil {
		return "", err
	}
	_, port, err := net.SplitHostPort(listener.Addr().String())
	return port, errors.Join(err, listener.Close())
}
