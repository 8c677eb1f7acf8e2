package harness

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"testing"
)

var buildBinary = sync.OnceValues(func() (string, error) {
	dir, err := sharedDir("eddy-bin-")
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, "eddy")
	if out, err := exec.Command("go", "build", "-o", path, "github.com/eddydb/eddy/cmd/eddy").CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w\n%s", err, out)
	}
	return path, nil
})

// Binary returns the path of the eddy program, which is built once for a package's tests.
func Binary(t testing.TB) string {
	t.Helper()
	path, err := buildBinary()
	if err != nil {
		t.Fatalf("building eddy: %v", err)
	}
	return path
}

// Process is the eddy program serving a folder on disk. Its Endpoint changes each time it starts.
type Process struct {
	Endpoint
	DataDir string
	t       testing.TB
	child   *child
}

// StartProcess runs "eddy serve" on a new folder.
func StartProcess(t testing.TB) *Process {
	t.Helper()
	p := &Process{t: t, DataDir: filepath.Join(t.TempDir(), "data")}
	t.Cleanup(func() {
		p.Kill()
		if t.Failed() && p.child != nil {
			t.Logf("eddy's log:\n%s", p.Log())
		}
	})
	p.Restart()
	return p
}

// Kill ends the program as kill -9 does and waits until it is gone.
func (p *Process) Kill() {
	if p.child != nil {
		_ = p.child.end(os.Kill) // the error only reports the signal
	}
}

// Stop sends SIGTERM and fails the test unless the program exits with status 0.
func (p *Process) Stop() {
	p.t.Helper()
	if err := p.child.end(syscall.SIGTERM); err != nil {
		p.t.Errorf("stopping eddy: %v", err)
	}
}

// Restart kills the program, if it is running, and starts it on the same folder.
func (p *Process) Restart() {
	p.t.Helper()
	p.Kill()
	program, err := Serve(Binary(p.t), p.DataDir)
	if err != nil {
		p.t.Fatal(err)
	}
	p.child, p.Endpoint = program.child, program.Endpoint
}

// Log returns what the program has written to standard error since it last started.
func (p *Process) Log() string { return p.child.stderr() }
