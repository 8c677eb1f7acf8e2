package channels

import (
	"sync"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/storage"
)

// Hub sorts each commit's notifications into mailboxes.
type Hub struct {
	notifiers *storage.Notifiers

	// mu guards the mailboxes too.
	mu        sync.Mutex
	mailboxes map[int32]*Mailbox // by process ID
	listeners map[address]map[*Mailbox]struct{}
}

type address struct {
	database schema.ID
	channel  string
}

// Start returns a hub that follows a store for as long as it is open.
func Start(store *storage.Store) *Hub {
	h := &Hub{notifiers: store.Notifiers, mailboxes: map[int32]*Mailbox{}, listeners: map[address]map[*Mailbox]struct{}{}}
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
	for _, message := range commit.Messages {
		if message.Kind != storage.Notify {
			continue
		}
		for m := range h.listeners[address{message.Database, message.Channel}] {
			m.put(commit.Seq, message)
		}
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
