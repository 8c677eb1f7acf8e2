package protocol

import (
	"fmt"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/eddydb/eddy/tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// client speaks the protocol with no driver in between.
type client struct {
	t        *testing.T
	conn     net.Conn
	frontend *pgproto3.Frontend
	settings map[string]string           // from ParameterStatus
	columns  []pgproto3.FieldDescription // of the latest RowDescription, without names
	failure  pgproto3.ErrorResponse      // the latest
	sender   uint32                      // of the latest notification
}

func dial(t *testing.T, server harness.Endpoint) *client {
	t.Helper()
	conn, err := net.Dial("tcp", server.Addr)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	if err := conn.SetDeadline(time.Now().Add(harness.Patience)); err != nil {
		t.Fatal(err)
	}
	return &client{t: t, conn: conn, frontend: pgproto3.NewFrontend(conn, conn), settings: map[string]string{}}
}

func startup(server harness.Endpoint) *pgproto3.StartupMessage {
	return &pgproto3.StartupMessage{
		ProtocolVersion: pgproto3.ProtocolVersion30,
		Parameters:      map[string]string{"user": "postgres", "database": server.Database},
	}
}

var welcome = []string{"AuthenticationOk", "BackendKeyData", "Ready I"}

func connect(t *testing.T, server harness.Endpoint) *client {
	t.Helper()
	c := dial(t, server)
	c.send(startup(server)).expect(welcome...)
	return c
}

// withTable runs test on each server with a client, and a second connection that has made table t.
func withTable(t *testing.T, test func(t *testing.T, c *client, other *harness.Conn)) {
	harness.OnEachServer(t, func(t *testing.T, server harness.Endpoint) {
		other := server.Connect(t)
		other.MustExec("CREATE TABLE t (id int PRIMARY KEY, v text); INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, NULL)")
		test(t, connect(t, server), other)
	})
}

func (c *client) send(messages ...pgproto3.FrontendMessage) *client {
	c.t.Helper()
	for _, message := range messages {
		c.frontend.Send(message)
	}
	if err := c.frontend.Flush(); err != nil {
		c.t.Fatal(err)
	}
	return c
}

func (c *client) sendBytes(data string) *client {
	c.t.Helper()
	if _, err := c.conn.Write([]byte(data)); err != nil {
		c.t.Fatal(err)
	}
	return c
}

// expect checks the next messages against their summaries.
func (c *client) expect(want ...string) {
	c.t.Helper()
	for i := range want {
		if got := c.next(); got != want[i] {
			c.t.Fatalf("after %q:\n got %q\nwant %q\nlatest error: %q", want[:i], got, want[i], c.failure.Message)
		}
	}
}

// next summarises the next message other than ParameterStatus.
func (c *client) next() string {
	for {
		message, err := c.frontend.Receive()
		if err != nil {
			return "closed"
		}
		status, isStatus := message.(*pgproto3.ParameterStatus)
		if !isStatus {
			return c.summarise(message)
		}
		c.settings[status.Name] = status.Value
	}
}

func (c *client) summarise(message pgproto3.BackendMessage) string {
	switch m := message.(type) {
	case *pgproto3.ReadyForQuery:
		return "Ready " + string(m.TxStatus)
	case *pgproto3.CommandComplete:
		return string(m.CommandTag)
	case *pgproto3.DataRow:
		return "Row " + strings.Join(harness.Cells(m.Values), "|")
	case *pgproto3.NotificationResponse:
		c.sender = m.PID
		return "Notification " + m.Channel + ":" + m.Payload
	case *pgproto3.ParameterDescription:
		return fmt.Sprint("Parameters ", m.ParameterOIDs)
	case *pgproto3.NegotiateProtocolVersion:
		return fmt.Sprint("Negotiate ", uint16(m.NewestMinorProtocol), " ", m.UnrecognizedOptions)
	case *pgproto3.ErrorResponse:
		c.failure = *m
		return m.Severity + " " + m.Code
	case *pgproto3.RowDescription:
		c.columns = slices.Clone(m.Fields)
		summary := "Columns"
		for i, field := range m.Fields {
			summary += " " + string(field.Name)
			c.columns[i].Name = nil
		}
		return summary
	}
	return strings.TrimPrefix(fmt.Sprintf("%T", message), "*pgproto3.")
}

var (
	syncMessage       = &pgproto3.Sync{}
	flush             = &pgproto3.Flush{}
	describeStatement = &pgproto3.Describe{ObjectType: 'S'}
	describePortal    = &pgproto3.Describe{ObjectType: 'P'}
	execute           = &pgproto3.Execute{}
)

func query(sql string) *pgproto3.Query { return &pgproto3.Query{String: sql} }

func parse(sql string, types ...uint32) *pgproto3.Parse {
	return &pgproto3.Parse{Query: sql, ParameterOIDs: types}
}

func bind(values ...string) *pgproto3.Bind { return bindNamed("", "", values...) }

func bindNamed(portal, statement string, values ...string) *pgproto3.Bind {
	message := &pgproto3.Bind{DestinationPortal: portal, PreparedStatement: statement}
	for _, value := range values {
		message.Parameters = append(message.Parameters, []byte(value))
	}
	return message
}

// The replies to Parse and Bind.
const parsed, bound = "ParseComplete", "BindComplete"
