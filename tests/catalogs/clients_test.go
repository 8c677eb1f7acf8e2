//go:build full

package catalogs

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/eddydb/eddy/tests/harness"
)

// client is a folder of PostgreSQL's client programs, or "" for those on the PATH.
type client struct {
	t   *testing.T
	dir string
}

func withEachClient(t *testing.T, test func(t *testing.T, c client)) {
	for _, dir := range append([]string{""}, filepath.SplitList(os.Getenv("EDDY_TEST_CLIENTS"))...) {
		version := strings.Fields(client{t, dir}.run("", "psql", "--version"))[2]
		t.Run(version, func(t *testing.T) { test(t, client{t, dir}) })
	}
}

func (c client) command(program string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(c.t.Context(), harness.Patience)
	c.t.Cleanup(cancel)
	return exec.CommandContext(ctx, filepath.Join(c.dir, program), args...)
}

// run returns the output of a program that must succeed without a complaint.
func (c client) run(input, program string, args ...string) string {
	c.t.Helper()
	var complaints strings.Builder
	cmd := c.command(program, args...)
	cmd.Stdin = strings.NewReader(input)
	cmd.Stderr = &complaints
	output, err := cmd.Output()
	if err != nil || complaints.Len() > 0 {
		c.t.Fatalf("%s: %v\n%s", cmd, err, &complaints)
	}
	return string(output)
}

func (c client) psql(server harness.Endpoint, script string) string {
	c.t.Helper()
	return c.run(script, "psql", "--no-psqlrc", "--set=ON_ERROR_STOP=1", server.URL())
}

// bothLoaded returns an Eddy and a PostgreSQL that have run a script of testdata.
func bothLoaded(t *testing.T, script string) (eddy, postgres harness.Endpoint) {
	eddy = harness.StartEddy(t).Endpoint
	postgres = harness.StartPostgres(t)
	loaded(t, eddy, script)
	loaded(t, postgres, script)
	return eddy, postgres
}

// expectSame reports the first line that differs.
func expectSame(t *testing.T, what, got, want string) {
	t.Helper()
	gotLines, wantLines := strings.Split(got+"\n(end)", "\n"), strings.Split(want+"\n(end)", "\n")
	for i := range min(len(gotLines), len(wantLines)) {
		if gotLines[i] != wantLines[i] {
			t.Errorf("%s, line %d, after %q:\n got %s\nwant %s", what, i+1, wantLines[max(0, i-2):i], gotLines[i], wantLines[i])
			return
		}
	}
}
