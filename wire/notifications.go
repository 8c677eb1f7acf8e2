package wire

import (
	"errors"
	"os"
	"time"

	"github.com/jackc/pgproto3/v2"

	"github.com/eddydb/eddy/engine/txn"
)

// sendNotifications buffers those of every commit acknowledged so far, unless a
// transaction is open. An error ends the connection.
func (c *conn) sendNotifications() error {
	mailbox := c.session.Mailbox()
	if mailbox == nil {
		return nil
	}
	if c.session.Status() == txn.Idle {
		c.server.engine.Channels.CatchUp()
		for m := range mailbox.Take() {
			c.send(&pgproto3.NotificationResponse{PID: uint32(m.Sender), Channel: m.Channel, Payload: m.Payload})
			if err := c.flushIfFull(); err != nil {
				return err
			}
		}
	}
	return mailbox.Err()
}

// relayNotifications sends them as they come, until the client's next message begins.
// The mailbox cuts the wait short through the read deadline, which is then put back to
// deadline, so a listener needs no second goroutine.
func (c *conn) relayNotifications(deadline time.Time) error {
	mailbox := c.session.Mailbox()
	for mailbox != nil && c.in.Buffered() == 0 {
		stop := mailbox.Watch(c.session.Status() != txn.Idle, func() { _ = c.socket.SetReadDeadline(time.Now()) })
		_, err := c.in.Peek(1)
		if woken := stop(); !woken {
			return err
		}
		if c.ctx.Err() != nil {
			return ErrShutdown
		}
		if err != nil && !errors.Is(err, os.ErrDeadlineExceeded) {
			return err
		}
		c.setReadDeadline(deadline)
		if err := c.sendNotifications(); err != nil {
			return err
		}
		if err := c.flush(); err != nil {
			return err
		}
	}
	return nil
}
