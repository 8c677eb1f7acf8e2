package wire

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"

	"github.com/jackc/pgproto3/v2"

	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// The limits on the length of a client's message.
const (
	// MaxStartupSize holds until the client has logged in.
	MaxStartupSize = 10_000
	// MaxMessageSize leaves room for the largest value.
	MaxMessageSize = types.MaxValueSize + 1<<20
)

// bufferSize is that of each direction of a connection.
const bufferSize = 16 << 10

// frames reads a client's messages.
type frames struct{ *bufio.Reader }

// next returns a message's type and body. The body lasts until the next read.
func (f frames) next() (kind byte, body []byte, err error) {
	kind, err = f.ReadByte()
	if err != nil {
		return 0, nil, err
	}
	body, err = f.body(MaxMessageSize)
	return kind, body, err
}

// body reads a length and as many bytes.
func (f frames) body(limit int) ([]byte, error) {
	header, err := f.take(4)
	if err != nil {
		return nil, err
	}
	switch length := int(int32(binary.BigEndian.Uint32(header))) - 4; {
	case length < 0:
		return nil, errProtocol("invalid message length")
	case length > limit:
		return nil, sqlerr.New(sqlerr.ProgramLimitExceeded, "message of %d bytes is longer than the limit of %d", length, limit)
	case length <= f.Size():
		return f.take(length)
	default:
		var body bytes.Buffer
		_, err := io.CopyN(&body, f, int64(length))
		return body.Bytes(), err
	}
}

func (f frames) take(n int) ([]byte, error) {
	data, err := f.Peek(n)
	if err == nil {
		_, err = f.Discard(n)
	}
	return data, err
}

// decode fills a message from its body.
func decode(message pgproto3.FrontendMessage, body []byte) (err error) {
	defer func() {
		if recover() != nil || err != nil {
			err = errProtocol("invalid message format")
		}
	}()
	return message.Decode(body[:len(body):len(body)])
}

func errProtocol(format string, args ...any) error {
	return sqlerr.New(sqlerr.ProtocolViolation, format, args...)
}
