//go:build full

package clients

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/eddydb/eddy/tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// library is one of the folders in clients.
type library struct {
	name string
	// build runs once in the folder, before any program does.
	build func() error
	// command runs follow or an example there.
	command func(program string) []string
}

const python = "/usr/bin/python3" // only Debian's own interpreter sees Debian's packages

var libraries = []library{
	{
		"go", once("go", "go", "build", "-o", "../../bin/clients/", "./examples/...", "./internal/follow"),
		func(program string) []string { return []string{"../../bin/clients/" + program} },
	},
	{
		"python", func() error { return nil },
		func(program string) []string {
			if program == "follow" {
				return []string{python, "-Bu", "tests/follow.py"}
			}
			return []string{python, "-Bu", "examples/" + program + ".py"}
		},
	},
	{
		"rust", once("rust", "cargo", "build", "--offline", "--examples", "--target-dir", "target"),
		func(program string) []string { return []string{"target/debug/examples/" + program} },
	},
}

func folder(library string) string { return filepath.Join("../../clients", library) }

func once(library string, command ...string) func() error {
	return sync.OnceValue(func() error {
		_, err := runIn(library, nil, command...)
		return err
	})
}

func runIn(library string, env []string, command ...string) (string, error) {
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir, cmd.Env = folder(library), append(os.Environ(), env...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s", cmd, err, out)
	}
	return string(out), err
}

// start runs a program of the library until the test ends, or harness.Patience does.
func (l library) start(t *testing.T, url, program string, args ...string) (*exec.Cmd, io.WriteCloser, io.Reader) {
	t.Helper()
	must(t, l.build())
	ctx, cancel := context.WithTimeout(t.Context(), harness.Patience)
	command := append(l.command(program), args...)
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Dir, cmd.Env, cmd.Stderr = folder(l.name), []string{"DATABASE_URL=" + url, "PYTHONPATH=.", "LC_ALL=C.UTF-8"}, t.Output()
	input, err := cmd.StdinPipe()
	must(t, err)
	output, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() {
		cancel()
		_ = cmd.Wait() // which reports the kill, or an earlier Wait
	})
	return cmd, input, output
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type job struct {
	URL    string   `json:"url"`
	Tables []string `json:"tables"`
	Name   string   `json:"name"`
	After  *int64   `json:"after"`
	Query  string   `json:"query"`
	Params []string `json:"params"`
	Limit  int      `json:"limit"`
}

// line is what follow prints. Its numbers keep their digits.
type line map[string]any

// follower is a running follow.
type follower struct {
	t     *testing.T
	cmd   *exec.Cmd
	input io.Closer
	lines *json.Decoder
}

func (l library) follow(t *testing.T, j job) *follower {
	t.Helper()
	cmd, input, output := l.start(t, "", "follow", canonical(j))
	f := &follower{t, cmd, input, json.NewDecoder(output)}
	f.lines.UseNumber()
	return f
}

func (f *follower) next() (next line) {
	f.t.Helper()
	must(f.t, f.lines.Decode(&next))
	return next
}

// expect reads a line, which must have a field with a value.
func (f *follower) expect(field, want string) {
	f.t.Helper()
	if got := f.next(); canonical(got[field]) != want {
		f.t.Fatalf("got %s, want one with %s %s", canonical(got), field, want)
	}
}

func (f *follower) expectEnd() {
	f.t.Helper()
	f.expect("state", `"ended"`)
}

// close has the program close its subscription, and waits until it has exited.
func (f *follower) close() {
	f.t.Helper()
	must(f.t, f.input.Close())
	f.expectEnd()
	must(f.t, f.cmd.Wait())
}

// canonical writes JSON without spaces, and with the keys of a map in order.
func canonical(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(text)
}
