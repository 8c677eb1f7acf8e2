package session

import (
	"strings"

	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/subscriptions/channels"
)

// PostgreSQL's limits on a notification, in bytes.
const (
	MaxChannelLength = 63
	MaxPayloadLength = 7999
)

// Mailbox returns where the session's notifications wait, or nil if it has never listened.
func (s *Session) Mailbox() *channels.Mailbox { return s.mailbox }

func (s *Session) listen(channel string) error {
	if _, inTask := s.client.(NoClient); inTask {
		return sqlerr.Unsupported("LISTEN in a task")
	}
	if s.mailbox == nil {
		s.mailbox = s.Channels.Open(s.database, s.processID)
	}
	return s.sendMessage(storage.Listen, channel, "")
}

// unlisten leaves a channel, or all for an empty name.
func (s *Session) unlisten(channel string) error {
	if s.mailbox == nil {
		return nil
	}
	return s.sendMessage(storage.Unlisten, channel, "")
}

func (s *Session) closeMailbox() {
	if s.mailbox != nil {
		s.mailbox.Close()
		s.mailbox = nil
	}
}

// sendMessage copies the text, which may be a small part of a large value.
func (s *Session) sendMessage(kind storage.MessageKind, channel, payload string) error {
	return s.tx.Send(storage.Message{
		Kind: kind, Database: s.database, Sender: s.processID, Channel: strings.Clone(channel), Payload: strings.Clone(payload),
	})
}

func (h host) Notify(channel, payload string) error {
	switch {
	case channel == "":
		return sqlerr.New(sqlerr.InvalidParameterValue, "channel name cannot be empty")
	case len(channel) > MaxChannelLength:
		return sqlerr.New(sqlerr.InvalidParameterValue, "channel name too long")
	case len(payload) > MaxPayloadLength:
		return sqlerr.New(sqlerr.InvalidParameterValue, "payload string too long")
	}
	return h.sendMessage(storage.Notify, channel, payload)
}

func (h host) ListeningChannels() []string {
	if h.mailbox == nil {
		return nil
	}
	h.Channels.CatchUp()
	return h.mailbox.Channels()
}
