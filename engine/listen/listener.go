package listen

import (
	"strings"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/subscriptions/channels"
)

// PostgreSQL's limits on a notification, in bytes.
const (
	MaxChannelLength = 63
	MaxPayloadLength = 7999
)

// Listener sends and receives one session's notifications.
type Listener struct {
	Hub      *channels.Hub
	Database schema.ID
	// ProcessID is 0 for a task, which has no client to deliver to.
	ProcessID int32

	mailbox *channels.Mailbox
}

// Mailbox returns where the session's notifications wait, or nil if it has never listened.
func (l *Listener) Mailbox() *channels.Mailbox { return l.mailbox }

// Listen joins a channel.
func (l *Listener) Listen(tx *storage.Tx, channel string) error {
	if l.ProcessID == 0 {
		return sqlerr.Unsupported("LISTEN in a task")
	}
	if l.mailbox == nil {
		l.mailbox = l.Hub.Open(l.Database, l.ProcessID)
	}
	return l.send(tx, storage.Listen, channel, "")
}

// Unlisten leaves a channel, or all for an empty name.
func (l *Listener) Unlisten(tx *storage.Tx, channel string) error {
	if l.mailbox == nil {
		return nil
	}
	return l.send(tx, storage.Unlisten, channel, "")
}

// Notify sends a notification.
func (l *Listener) Notify(tx *storage.Tx, channel, payload string) error {
	switch {
	case channel == "":
		return sqlerr.New(sqlerr.InvalidParameterValue, "channel name cannot be empty")
	case len(channel) > MaxChannelLength:
		return sqlerr.New(sqlerr.InvalidParameterValue, "channel name too long")
	case len(payload) > MaxPayloadLength:
		return sqlerr.New(sqlerr.InvalidParameterValue, "payload string too long")
	}
	return l.send(tx, storage.Notify, channel, payload)
}

// send copies the text, which may be a small part of a large value.
func (l *Listener) send(tx *storage.Tx, kind storage.MessageKind, channel, payload string) error {
	return tx.Send(storage.Message{
		Kind:     kind,
		Database: l.Database,
		Sender:   l.ProcessID,
		Channel:  strings.Clone(channel),
		Payload:  strings.Clone(payload),
	})
}

// Channels returns those that the session has joined in committed transactions.
func (l *Listener) Channels() []string {
	if l.mailbox == nil {
		return nil
	}
	l.Hub.CatchUp()
	return l.mailbox.Channels()
}

// Close leaves all channels at once.
func (l *Listener) Close() {
	if l.mailbox != nil {
		l.mailbox.Close()
		l.mailbox = nil
	}
}
