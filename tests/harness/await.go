package harness

import (
	"slices"
	"testing"
	"time"
)

// pollInterval is the pause between two looks at something that is to happen.
const pollInterval = 2 * time.Millisecond

// Eventually waits until a condition holds, and fails the test if that takes longer than Patience.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(Patience); !holds(); time.Sleep(pollInterval) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting: %s", what)
		}
	}
}

// AwaitRows is ExpectRows for a result that the server reaches in the background.
func (c *Conn) AwaitRows(sql string, want ...string) {
	c.t.Helper()
	for deadline := time.Now().Add(Patience); time.Now().Before(deadline); time.Sleep(pollInterval) {
		if slices.Equal(c.joinedRows(sql), want) {
			return
		}
	}
	c.ExpectRows(sql, want...)
}
