package harness

import (
	"fmt"
	"os"
	"slices"
	"testing"
	"time"
)

// Patience is how long a test waits for something that must happen. It turns a hang into a failure
// and is far too long to be a test of speed.
const Patience = 2 * time.Minute

// teardowns release what all the tests of a package share.
var teardowns = make(chan func() error, 8)

// Main runs a package's tests, releases what they shared and exits.
func Main(m *testing.M) {
	status := m.Run()
	close(teardowns)
	var pending []func() error
	for teardown := range teardowns {
		pending = append(pending, teardown)
	}
	for _, teardown := range slices.Backward(pending) {
		if err := teardown(); err != nil {
			fmt.Fprintln(os.Stderr, "harness:", err)
			status = 1
		}
	}
	os.Exit(status)
}

// sharedDir makes a folder that lasts until Main returns.
func sharedDir(pattern string) (string, error) {
	dir, err := os.MkdirTemp("", pattern)
	if err == nil {
		teardowns <- func() error { return os.RemoveAll(dir) }
	}
	return dir, err
}

// OnEachServer runs test on an empty Eddy and, under the build tag "full", on an empty PostgreSQL
// database too, which shows that the test expects the right things.
func OnEachServer(t *testing.T, test func(t *testing.T, server Endpoint)) {
	t.Helper()
	t.Run("eddy", func(t *testing.T) { test(t, StartEddy(t).Endpoint) })
	if full {
		t.Run("postgres", func(t *testing.T) { test(t, StartPostgres(t)) })
	}
}
