package harness

import (
	"slices"
	"time"
)

// pollInterval is the pause between two looks at something that is to happen.
const pollInterval = 2 * time.Millisecond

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
