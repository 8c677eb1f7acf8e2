//go:build full

package program

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/eddydb/eddy/tests/harness"
)

// TestInstalling builds the last commit in both ways, in a clone that is gone before either binary runs.
func TestInstalling(t *testing.T) {
	clone, installed, unpacked := t.TempDir(), t.TempDir(), t.TempDir()
	run := func(dir string, command ...string) string {
		cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
		cmd.Dir, cmd.Env, cmd.Stderr = dir, append(os.Environ(), "GOBIN="+installed), t.Output()
		out, err := cmd.Output()
		if err != nil {
			t.Fatalf("%s: %v\n%s", cmd, err, out)
		}
		return strings.TrimSpace(string(out))
	}
	run("../..", "git", "clone", "--quiet", ".", clone)
	run(clone, "go", "install", "./cmd/eddy")
	archive := run(clone, "make", "--silent", "--no-print-directory", "dist")
	run(clone, "tar", "-xzf", archive, "-C", unpacked, "--strip-components=1")
	if err := os.RemoveAll(clone); err != nil {
		t.Fatal(err)
	}
	for file, want := range map[string]string{
		"README.md": "# Eddy", "LICENSE": "MIT", "docs/server.md": "eddy serve", "THIRD-PARTY-LICENSES": "github.com/cockroachdb/pebble",
	} {
		if text, err := os.ReadFile(filepath.Join(unpacked, file)); !strings.Contains(string(text), want) {
			t.Errorf("the archive's %s lacks %q (%v)", file, want, err)
		}
	}
	for way, dir := range map[string]string{"go install": installed, "make dist": unpacked} {
		t.Run(way, func(t *testing.T) {
			t.Chdir(dir)
			followAcrossRestart(t, filepath.Join(dir, "eddy"))
			tryDemo(t, filepath.Join(dir, "eddy"))
		})
	}
}

func followAcrossRestart(t *testing.T, binary string) {
	data := filepath.Join(t.TempDir(), "data")
	serving := func(use func(*harness.Conn)) {
		program, err := harness.Serve(binary, data)
		if err != nil {
			t.Fatal(err)
		}
		defer func() {
			if err := program.Stop(); err != nil {
				t.Error(err)
			}
		}()
		use(program.Connect(t))
	}
	expectRows := func(conn *harness.Conn, want string) {
		t.Helper()
		if diffs := conn.Rows("FETCH SUBSCRIPTION 1"); len(diffs) != 1 || strings.Join(diffs[0][2:], " ") != want {
			t.Fatalf("fetched %v, want %s", diffs, want)
		}
	}
	serving(func(conn *harness.Conn) {
		conn.MustExec("CREATE TABLE orders (id int PRIMARY KEY, status text); INSERT INTO orders VALUES (1, 'pending')")
		conn.MustExec("SUBSCRIBE SELECT id FROM orders WHERE status = 'pending'")
		expectRows(conn, "snapshot [[1]] []")
		conn.MustExec("UPDATE orders SET status = 'shipped'; INSERT INTO orders VALUES (2, 'pending')")
		expectRows(conn, "diff [[2]] [[1]]")
	})
	serving(func(conn *harness.Conn) { expectRows(conn, "snapshot [[2]] []") })
}
