//go:build full

package clients

import (
	"encoding/binary"
	"io"
	"net"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"
)

// A fault takes the place of a statement's rows, after the statement has had its effect. It is one of
// these, or else a SQLSTATE.
const (
	hangUp  = "hang up"
	silence = "silence"
)

// relay is an address that outlasts a server's restarts, and can spoil its answers.
type relay struct {
	net.Listener
	server atomic.Pointer[string]
	// faults are for the next results that have rows, one each.
	faults chan string
}

func startRelay(t *testing.T) *relay {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { listener.Close() })
	r := &relay{Listener: listener, faults: make(chan string, 16)}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go r.serve(client)
		}
	}()
	return r
}

func (r *relay) serve(client net.Conn) {
	defer client.Close()
	addr := r.server.Load()
	if addr == nil {
		return
	}
	server, err := net.Dial("tcp", *addr)
	if err != nil {
		return
	}
	defer server.Close()
	go func() {
		_, _ = io.Copy(server, client) // however that ends, the client has gone
		server.Close()
	}()
	_ = r.passAnswers(client, server) // the client finds out by itself
}

func (r *relay) passAnswers(client io.Writer, server io.Reader) error {
	const dataRow, readyForQuery = 'D', 'Z'
	for spoiled := false; ; {
		message, err := readMessage(server)
		if err != nil {
			return err
		}
		if spoiled = spoiled && message[0] != readyForQuery; spoiled {
			continue
		}
		if message[0] == dataRow {
			switch fault := r.nextFault(); fault {
			case "":
			case hangUp:
				return nil
			case silence:
				client = io.Discard
			default:
				spoiled = true
				message, _ = (&pgproto3.ErrorResponse{Severity: "ERROR", Code: fault, Message: "a fault"}).Encode(nil)
			}
		}
		if _, err := client.Write(message); err != nil {
			return err
		}
	}
}

func (r *relay) nextFault() string {
	select {
	case fault := <-r.faults:
		return fault
	default:
		return ""
	}
}

func readMessage(from io.Reader) ([]byte, error) {
	head := make([]byte, 5)
	if _, err := io.ReadFull(from, head); err != nil {
		return nil, err
	}
	message := append(head, make([]byte, binary.BigEndian.Uint32(head[1:])-4)...)
	_, err := io.ReadFull(from, message[len(head):])
	return message, err
}
