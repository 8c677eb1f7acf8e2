package wire

import (
	"bytes"
	"io"
	"slices"

	"github.com/jackc/pgproto3/v2"

	"github.com/eddydb/eddy/sql/sqlerr"
)

func copyFormats(columns int, binary bool) (overall byte, each []uint16) {
	if binary {
		overall = pgproto3.BinaryFormat
	}
	return overall, slices.Repeat([]uint16{uint16(overall)}, columns)
}

// CopyOut implements engine.Client.
func (c *conn) CopyOut(columns int, binary bool) error {
	overall, each := copyFormats(columns, binary)
	c.send(&pgproto3.CopyOutResponse{OverallFormat: overall, ColumnFormatCodes: each})
	return c.broken
}

// CopyData implements engine.Client.
func (c *conn) CopyData(row []byte) error {
	c.send(&pgproto3.CopyData{Data: row})
	return c.flushIfFull()
}

// CopyDone implements engine.Client.
func (c *conn) CopyDone() error {
	c.send(&pgproto3.CopyDone{})
	return c.broken
}

// Flush implements engine.Client.
func (c *conn) Flush() error { return c.flush() }

// CopyIn implements engine.Client.
func (c *conn) CopyIn(columns int, binary bool) (io.Reader, error) {
	overall, each := copyFormats(columns, binary)
	c.send(&pgproto3.CopyInResponse{OverallFormat: overall, ColumnFormatCodes: each})
	return &copyReader{conn: c}, c.flush()
}

// copyReader joins the bodies of a client's CopyData messages.
type copyReader struct {
	*conn
	unread []byte
	err    error
}

func (r *copyReader) Read(p []byte) (int, error) {
	for len(r.unread) == 0 && r.err == nil {
		r.unread, r.err = r.nextData()
	}
	if len(r.unread) == 0 {
		return 0, r.err
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

func (r *copyReader) nextData() ([]byte, error) {
	switch kind, body, err := r.in.next(); {
	case err != nil: // and not io.EOF, which would commit half a file
		r.broken = errClientGone
		return nil, r.broken
	case kind == 'd':
		return body, nil
	case kind == 'c':
		return nil, io.EOF
	case kind == 'f':
		return nil, sqlerr.New(sqlerr.QueryCanceled, "COPY from stdin failed: %s", bytes.TrimRight(body, "\x00"))
	case kind == 'H' || kind == 'S': // which a client may send before it knows that it has started a COPY
		return nil, nil
	default:
		return nil, errProtocol("unexpected message type 0x%02X during COPY from stdin", kind)
	}
}
