package wire

import "github.com/jackc/pgproto3/v2"

// CopyOut implements session.Client.
func (c *conn) CopyOut(columns int) error {
	c.send(&pgproto3.CopyOutResponse{ColumnFormatCodes: make([]uint16, columns)})
	return c.broken
}

// CopyData implements session.Client.
func (c *conn) CopyData(row []byte) error {
	c.send(&pgproto3.CopyData{Data: row})
	return c.flushIfFull()
}

// Flush implements session.Client.
func (c *conn) Flush() error { return c.flush() }
