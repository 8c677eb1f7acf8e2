package protocol

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"os"
	"slices"
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/eddydb/eddy/tests/harness"
)

func encoded(f *testing.F, messages ...pgproto3.FrontendMessage) (data []byte) {
	for _, message := range messages {
		var err error
		data, err = message.Encode(data)
		if err != nil {
			f.Fatal(err)
		}
	}
	return data
}

// expectOrderlyEnd sends data and then nothing more. The server must answer in whole
// messages, none of them an internal error, and close the connection.
func (c *client) expectOrderlyEnd(data []byte, mayDeclineEncryption bool) {
	go func() {
		_, _ = c.conn.Write(data) // the server may end the connection first
		_ = c.conn.(*net.TCPConn).CloseWrite()
	}()
	answer, err := io.ReadAll(c.conn)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		c.t.Fatal("the server keeps the connection open")
	} else if mayDeclineEncryption {
		answer = bytes.TrimLeft(answer, "N")
	}
	for frontend := pgproto3.NewFrontend(bytes.NewReader(answer), nil); len(answer) > 0; {
		message, unreadable := frontend.Receive()
		if unreadable != nil && err != nil { // a reset has cut it short
			return
		}
		if unreadable != nil {
			c.t.Fatalf("%v in %.200q", unreadable, answer)
		} else if failure, ok := message.(*pgproto3.ErrorResponse); ok && failure.Code == "XX000" {
			c.t.Fatal(failure.Message)
		}
		answer = answer[1+binary.BigEndian.Uint32(answer[1:]):]
	}
}

func FuzzStartup(f *testing.F) {
	server := harness.StartEddy(f).Endpoint
	elaborate := startup(server)
	elaborate.ProtocolVersion = pgproto3.ProtocolVersion32
	elaborate.Parameters["options"] = `-c TimeZone=UTC --a.b=c\ d`
	elaborate.Parameters["_pq_.x"] = "1"
	f.Add(encoded(f, startup(server)))
	f.Add(encoded(f, &pgproto3.GSSEncRequest{}, &pgproto3.SSLRequest{}, elaborate))
	f.Add(encoded(f, &pgproto3.CancelRequest{ProcessID: 1, SecretKey: []byte("1234")}))
	for _, data := range malformedStartups {
		f.Add([]byte(data))
	}
	f.Fuzz(func(t *testing.T, data []byte) { dial(t, server).expectOrderlyEnd(data, true) })
}

func FuzzMessages(f *testing.F) {
	eddy := harness.StartEddy(f)
	eddy.Connect(f).MustExec(`CREATE TABLE t (id int, v text); CREATE ROLE guest LOGIN; GRANT ALL ON t TO guest;
		ALTER ROLE guest SET statement_timeout = '1s'`)
	hello := startup(eddy.Endpoint)
	hello.Parameters["user"] = "guest"
	inBinary := &pgproto3.Bind{ParameterFormatCodes: []int16{1}, Parameters: [][]byte{{0, 0, 0, 3}}, ResultFormatCodes: []int16{1}}
	f.Add(encoded(f, query("BEGIN; SELECT 1"), parse("SELECT $1, $2", 23, 1007), describeStatement, bind("1", "{2}"), describePortal,
		execute, syncMessage))
	f.Add(encoded(f, parse("SELECT generate_series(1, $1::int)"), inBinary, &pgproto3.Execute{MaxRows: 1}, flush, execute,
		&pgproto3.Close{ObjectType: 'P'}, syncMessage))
	f.Add(encoded(f, query("BEGIN; COPY t FROM STDIN"), &pgproto3.CopyData{Data: []byte("1\ta\n")}, &pgproto3.CopyDone{},
		query("COPY t TO STDOUT")))
	f.Add(encoded(f, parse("COPY t FROM STDIN"), bind(), execute, syncMessage, &pgproto3.CopyFail{Message: "no"}, syncMessage,
		&pgproto3.Terminate{}))
	for _, data := range malformedMessages {
		f.Add([]byte(data))
	}
	login := encoded(f, hello)
	f.Fuzz(func(t *testing.T, data []byte) {
		dial(t, eddy.Endpoint).expectOrderlyEnd(slices.Concat(login, data), false)
	})
}
