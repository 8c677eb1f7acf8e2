package storage

import (
	"slices"

	"github.com/eddydb/eddy/sql/schema"
)

// messageOverhead estimates what a Message takes beyond its text.
const messageOverhead = 64

// MessageKind says what a Message does.
type MessageKind uint8

// The kinds, named for their statements.
const (
	Notify MessageKind = iota
	Listen
	// Unlisten with no channel stands for all of the sender's.
	Unlisten
)

// Message rides with a commit to the listeners of schema.MessagesID. It is never stored.
type Message struct {
	Kind     MessageKind
	Database schema.ID
	// Sender is a session's process ID.
	Sender           int32
	Channel, Payload string
}

// Size estimates the memory that a message takes.
func (m *Message) Size() int { return len(m.Channel) + len(m.Payload) + messageOverhead }

// Send adds a message to the commit, unless it is a Notify that the commit already has.
func (tx *Tx) Send(m Message) error {
	if m.Kind == Notify {
		if tx.notified[m] {
			return nil
		}
		if tx.notified == nil {
			tx.notified = map[Message]bool{}
		}
		tx.notified[m] = true
	}
	tx.messages = append(tx.messages, &m)
	return tx.Reserve(m.Size() + writeOverhead)
}

// forgetMessagesAfter lets the messages after the first n be sent again.
func (tx *Tx) forgetMessagesAfter(n int) {
	if n == 0 {
		tx.notified = nil
		return
	}
	for _, m := range tx.messages[n:] {
		delete(tx.notified, *m)
	}
}

// commitMessages commits a transaction that has written nothing, and whose reads
// therefore need no check.
func (tx *Tx) commitMessages() error {
	if len(tx.messages) == 0 {
		return nil
	}
	if tx.term.Over() && !slices.ContainsFunc(tx.messages, func(m *Message) bool { return m.Kind == Notify }) {
		tx.store.Notifiers.deliverLocally(tx.messages) // which concern no other node
		return nil
	}
	return tx.submit(&proposal{term: tx.term, writes: &WriteSet{}, messages: tx.messages})
}
