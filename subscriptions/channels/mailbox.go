package channels

import (
	"iter"
	"maps"
	"slices"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage"
)

// MaxUnreadBytes bounds a mailbox. It is checked between commits, so that no single
// commit is too large for a listener that keeps up.
const MaxUnreadBytes = 64 << 20

var errOverflow = sqlerr.New(sqlerr.ProgramLimitExceeded,
	"terminating connection because more than %d MiB of notifications are unread", MaxUnreadBytes>>20).
	WithHint("A listener must keep reading from its connection, and not stay in a transaction.")

var errOutOfMemory = sqlerr.New(sqlerr.OutOfMemory,
	"terminating connection because the server has no memory for its unread notifications").
	WithHint("A listener must keep reading from its connection, and not stay in a transaction.")

var errSkipped = sqlerr.New(sqlerr.AdminShutdown, "terminating connection because it may have missed notifications").
	WithDetail("This node fell behind its cluster, and has caught up by a snapshot.")

// Mailbox holds one session's channels and the notifications that it has yet to take.
type Mailbox struct {
	hub       *Hub
	database  schema.ID
	processID int32

	// channels numbers each from 1, in the order of joining.
	channels map[string]int
	joins    int

	// unread waits for the next Take, and sending is what the current one has yet to yield.
	unread, sending queue
	// lastCommit is that of the latest message put.
	lastCommit int64
	// lost says why notifications have been dropped, if any have.
	lost error

	// wake is set during a Watch, until it has been called.
	wake    func()
	errOnly bool
}

// Close stops listening.
func (m *Mailbox) Close() {
	m.hub.mu.Lock()
	defer m.hub.mu.Unlock()
	m.hub.leaveAll(m)
	m.clear()
	delete(m.hub.mailboxes, m.processID)
}

// Channels lists the channels, in the order in which they were joined.
func (m *Mailbox) Channels() []string {
	m.hub.mu.Lock()
	defer m.hub.mu.Unlock()
	return slices.SortedFunc(maps.Keys(m.channels), func(a, b string) int { return m.channels[a] - m.channels[b] })
}

// Err reports that notifications were lost, after which the session must end.
func (m *Mailbox) Err() error {
	m.hub.mu.Lock()
	defer m.hub.mu.Unlock()
	return m.lost
}

// Take yields the notifications that are in the mailbox when it begins. Each stays there until its turn, so it
// can still be dropped if the client stops reading. The messages are shared, and must not be changed.
// A caller that stops early must Close the mailbox.
func (m *Mailbox) Take() iter.Seq[*storage.Message] {
	return func(yield func(*storage.Message) bool) {
		for n := m.takeFirst(); n != nil; n = m.takeNext() {
			if !yield(n.Message) {
				return
			}
		}
	}
}

func (m *Mailbox) takeFirst() *notification {
	m.hub.mu.Lock()
	defer m.hub.mu.Unlock()
	m.sending.clear(m.hub.memory)
	m.sending = m.unread
	m.unread = queue{}
	return m.sending.pop(m.hub.memory)
}

func (m *Mailbox) takeNext() *notification {
	m.hub.mu.Lock()
	defer m.hub.mu.Unlock()
	return m.sending.pop(m.hub.memory)
}

// Watch calls wake once, as soon as there is an Err or, unless errOnly, something
// to Take. Wake must not block. It is not called after stop, which reports whether it was.
func (m *Mailbox) Watch(errOnly bool, wake func()) (stop func() (woken bool)) {
	m.hub.mu.Lock()
	defer m.hub.mu.Unlock()
	m.wake = wake
	m.errOnly = errOnly
	m.wakeIfDue()
	return func() bool {
		m.hub.mu.Lock()
		defer m.hub.mu.Unlock()
		woken := m.wake == nil
		m.wake = nil
		return woken
	}
}

func (m *Mailbox) wakeIfDue() {
	if m.wake != nil && (m.lost != nil || len(m.unread.items) > 0 && !m.errOnly) {
		m.wake()
		m.wake = nil
	}
}

func (m *Mailbox) put(commit int64, n *notification) {
	if m.lost != nil {
		return
	}
	if commit != m.lastCommit && m.unread.bytes > MaxUnreadBytes {
		m.fail(errOverflow)
		return
	}
	m.unread.push(n)
	m.lastCommit = commit
	m.wakeIfDue()
}

// held returns the bytes of the notifications that the mailbox keeps alive.
func (m *Mailbox) held() int { return m.unread.bytes + m.sending.bytes }

// fail drops the notifications, and tells the session to end.
func (m *Mailbox) fail(cause error) {
	m.clear()
	m.lost = cause
	m.wakeIfDue()
}

func (m *Mailbox) clear() {
	m.unread.clear(m.hub.memory)
	m.sending.clear(m.hub.memory)
}

// applyListens applies a commit's Listen and Unlisten messages. As in PostgreSQL, what is
// unread on a channel that it leaves is dropped.
func (m *Mailbox) applyListens(messages []*storage.Message) {
	left := false
	for _, message := range messages {
		switch {
		case message.Kind == storage.Listen:
			m.hub.join(m, message.Channel)
		case message.Kind == storage.Unlisten && message.Channel == "":
			m.hub.leaveAll(m)
		case message.Kind == storage.Unlisten:
			m.hub.leave(m, message.Channel)
		}
		left = left || message.Kind == storage.Unlisten
	}
	if !left {
		return
	}
	m.unread.deleteWhere(m.hub.memory, func(n *notification) bool { return m.channels[n.Channel] == 0 })
}
