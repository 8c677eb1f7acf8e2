package harness

import (
	"testing"
	"time"
)

// blockedFor is how long a statement is watched to see that it waits. On a slow machine it may not
// have reached its lock by then, so a test's outcome must not depend on its having done so.
const blockedFor = 100 * time.Millisecond

// Pending is a statement running in the background. Its connection is busy until it is done.
type Pending struct {
	t    testing.TB
	sql  string
	done chan struct{}
	tag  string
	err  error
}

// Start runs sql in the background.
func (c *Conn) Start(sql string, args ...any) *Pending {
	p := &Pending{t: c.t, sql: sql, done: make(chan struct{})}
	go func() {
		defer close(p.done)
		p.tag, p.err = c.Try(sql, args...)
	}()
	c.t.Cleanup(func() {
		select {
		case <-p.done:
		default:
			_ = c.PgConn().Conn().Close()
			<-p.done
		}
	})
	return p
}

// StartBlocked is Start for a statement that must wait for another connection.
func (c *Conn) StartBlocked(sql string, args ...any) *Pending {
	c.t.Helper()
	p := c.Start(sql, args...)
	select {
	case <-p.done:
		c.t.Fatalf("%s: did not wait; got tag %q, error %v", sql, p.tag, p.err)
	case <-time.After(blockedFor):
	}
	return p
}

// Done is closed when the statement has ended.
func (p *Pending) Done() <-chan struct{} { return p.done }

// Wait returns the statement's command tag or error.
func (p *Pending) Wait() (string, error) {
	<-p.done
	return p.tag, p.err
}

// ExpectTag waits for the statement and checks that it succeeded with the command tag want.
func (p *Pending) ExpectTag(want string) {
	p.t.Helper()
	if tag, err := p.Wait(); err != nil || tag != want {
		p.t.Fatalf("%s: got tag %q, error %v; want %q", p.sql, tag, err, want)
	}
}

// ExpectError waits for the statement and checks that it failed with the SQLSTATE code.
func (p *Pending) ExpectError(code string) {
	p.t.Helper()
	if tag, err := p.Wait(); SQLState(err) != code {
		p.t.Fatalf("%s: got tag %q, error %v; want SQLSTATE %s", p.sql, tag, err, code)
	}
}
