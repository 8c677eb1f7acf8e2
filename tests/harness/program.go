package harness

import (
	"net"
	"os"
	"os/exec"
	"regexp"
	"syscall"
)

var (
	eddyReady   = regexp.MustCompile(`psql -h 127\.0\.0\.1 -p (\d+) -U postgres`)
	eddyConsole = regexp.MustCompile(`https?://127\.0\.0\.1:\d+/`)
)

// Program is a running "eddy serve", for a caller that is not a test. Tests use Process.
type Program struct {
	Endpoint
	// HTTP is the console's URL, if --http was given.
	HTTP  string
	child *child
}

// Serve runs binary on a data folder and a free loopback port, and waits until it is ready.
func Serve(binary, dataDir string, flags ...string) (*Program, error) {
	args := append([]string{"serve", "--data", dataDir, "--listen", anyLoopbackPort}, flags...)
	started, match, err := startChild(exec.Command(binary, args...), eddyReady)
	if err != nil {
		return nil, err
	}
	return &Program{
		Endpoint{Addr: "127.0.0.1:" + match[1], Database: defaultDatabase}, eddyConsole.FindString(started.stderr()), started,
	}, nil
}

// FreeAddress returns one on loopback, for a server that others must be told of before it starts.
func FreeAddress() (string, error) {
	listener, err := net.Listen("tcp", anyLoopbackPort)
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}

// PID returns the operating system's process ID.
func (p *Program) PID() int { return p.child.cmd.Process.Pid }

// Log returns what the program has written to standard error.
func (p *Program) Log() string { return p.child.stderr() }

// Kill ends the program as kill -9 does and waits until it is gone.
func (p *Program) Kill() { _ = p.child.end(os.Kill) } // the error only reports the signal

// Signal sends one that does not end the program.
func (p *Program) Signal(signal os.Signal) error { return p.child.cmd.Process.Signal(signal) }

// Stop sends SIGTERM, and fails unless the program exits with status 0.
func (p *Program) Stop() error { return p.child.end(syscall.SIGTERM) }
