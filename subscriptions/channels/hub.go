package channels

import (
	"maps"
	"slices"
	"sync"

	"github.com/eddydb/eddy/sql/memory"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/storage"
)

// Hub sorts each commit's notifications into mailboxes.
type Hub struct {
	notifiers *storage.Notifiers
	// memory counts the notifications in all mailboxes.
	memory *memory.Pool

	// mu guards the mailboxes too.
	mu        sync.Mutex
	mailboxes map[int32]*Mailbox // by process ID
	listeners map[address]map[*Mailbox]struct{}
}

type address struct {
	database schema.ID
	channel  string
}

// Start returns a hub that follows a store for as long as it is open. Unread notifications may fill pool up to its own limit.
func Start(store *storage.Store, pool *memory.Pool) *Hub {
	h := &Hub{
		notifiers: store.Notifiers,
		memory:    pool,
		mailboxes: map[int32]*Mailbox{},
		listeners: map[address]map[*Mailbox]struct{}{},
	}
	store.Notifiers.Watch(schema.MessagesID, h)
	return h
}

// Open returns the mailbox to which a session's Listen and Unlisten messages apply.
func (h *Hub) Open(database schema.ID, processID int32) *Mailbox {
	h.mu.Lock()
	defer h.mu.Unlock()
	m := &Mailbox{hub: h, database: database, processID: processID, channels: map[string]int{}}
	h.mailboxes[processID] = m
	return m
}

// CatchUp returns once the mailboxes reflect every commit acknowledged so far.
func (h *Hub) CatchUp() { h.notifiers.CatchUp(func(*storage.Snapshot) {}) }

// Notify implements storage.Listener.
func (h *Hub) Notify(commit *storage.Commit) {
	if commit.Installed {
		h.failListeners(errSkipped)
	}
	if len(commit.Messages) == 0 { // they were for another node's session
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if sender := h.mailboxes[commit.Messages[0].Sender]; sender != nil {
		sender.applyListens(commit.Messages)
	}
	h.makeRoom()
	for _, message := range commit.Messages {
		if message.Kind == storage.Notify {
			h.deliver(commit.Seq, message)
		}
	}
}

func (h *Hub) deliver(commit int64, message *storage.Message) {
	listeners := h.listeners[address{message.Database, message.Channel}]
	if len(listeners) == 0 {
		return
	}
	n := &notification{Message: message}
	for m := range listeners {
		m.put(commit, n)
	}
	h.memory.Record(n.size())
}

// makeRoom fails the fullest mailboxes while the pool is past its limit. It runs
// before a commit is delivered, so that a listener that keeps up can take any one commit.
func (h *Hub) makeRoom() {
	if h.memory.Used() <= h.memory.Limit() {
		return
	}
	fullestFirst := slices.SortedFunc(maps.Values(h.mailboxes), func(a, b *Mailbox) int { return b.held() - a.held() })
	for _, m := range fullestFirst {
		if h.memory.Used() <= h.memory.Limit() {
			return
		}
		m.fail(errOutOfMemory)
	}
}

func (h *Hub) failListeners(cause error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, m := range h.mailboxes {
		if len(m.channels) > 0 {
			m.lost = cause
			m.wakeIfDue()
		}
	}
}

func (h *Hub) join(m *Mailbox, channel string) {
	at := address{m.database, channel}
	if h.listeners[at] == nil {
		h.listeners[at] = map[*Mailbox]struct{}{}
	}
	h.listeners[at][m] = struct{}{}
	if m.channels[channel] == 0 {
		m.joins++
		m.channels[channel] = m.joins
	}
}

func (h *Hub) leave(m *Mailbox, channel string) {
	at := address{m.database, channel}
	delete(h.listeners[at], m)
	if len(h.listeners[at]) == 0 {
		delete(h.listeners, at)
	}
	delete(m.channels, channel)
}

func (h *Hub) leaveAll(m *Mailbox) {
	for channel := range m.channels {
		h.leave(m, channel)
	}
}
