package protocol

import (
	"encoding/binary"
	"strings"
	"testing"

	"github.com/eddydb/eddy/tests/harness"
)

// withBystander runs test while another connection has a transaction open, which must then commit.
func withBystander(t *testing.T, test func(server harness.Endpoint)) {
	server := harness.StartEddy(t).Endpoint
	bystander := server.Connect(t)
	bystander.MustExec("BEGIN; CREATE TABLE kept (a int); INSERT INTO kept VALUES (1)")
	test(server)
	bystander.MustExec("COMMIT")
	server.Connect(t).ExpectRows("SELECT a FROM kept", "1")
}

func TestDeepStatementsAreRefused(t *testing.T) {
	const terms = 200_000
	for name, sql := range map[string]string{
		"sum":        "SELECT 1" + strings.Repeat("+1", terms),
		"union":      "SELECT 1" + strings.Repeat(" UNION ALL SELECT 1", terms),
		"brackets":   "SELECT " + strings.Repeat("(", terms) + "1" + strings.Repeat(")", terms),
		"casts":      "SELECT 1" + strings.Repeat("::int", terms),
		"not":        "SELECT " + strings.Repeat("NOT ", terms) + "true",
		"null tests": "SELECT 1" + strings.Repeat(" ISNULL", terms),
		"joins":      "SELECT 1 FROM t" + strings.Repeat(" CROSS JOIN t", terms),
		"json":       "SELECT '" + strings.Repeat("[", terms) + strings.Repeat("]", terms) + "'::json",
	} {
		t.Run(name, func(t *testing.T) {
			withBystander(t, func(server harness.Endpoint) {
				c := connect(t, server)
				c.send(query(sql)).expect("ERROR 54001", "Ready I")
				c.send(parse(sql), syncMessage).expect("ERROR 54001", "Ready I")
			})
		})
	}
}

func TestLongFlatListsWork(t *testing.T) {
	const terms = 10_000
	harness.OnEachServer(t, func(t *testing.T, server harness.Endpoint) {
		conn := server.Connect(t)
		conn.ExpectRows("SELECT count(*) FROM (VALUES (0)"+strings.Repeat(", (1 + 1)", terms)+") v", "10001")
		conn.ExpectRows("SELECT 0 IN ("+strings.Repeat("-1, ", terms)+"0)", "t")
		conn.ExpectRows("SELECT "+strings.Repeat("1 = 2 OR ", terms)+"true", "t")
		conn.ExpectRows("SELECT "+strings.Repeat("1 = 1 AND ", terms)+"false", "f")
	})
}

func frame(kind, body string) string {
	return kind + string(binary.BigEndian.AppendUint32(nil, uint32(len(body)+4))) + body
}

// expectRefusal accepts a protocol violation or an exceeded limit, whether or not it ends the connection.
func (c *client) expectRefusal() {
	c.t.Helper()
	got := c.next()
	if _, code, _ := strings.Cut(got, " "); code != "08P01" && code != "54000" && code != "0A000" {
		c.t.Fatalf("got %q, want the message refused", got)
	}
	if c.failure.Severity == "FATAL" {
		c.expect("closed")
	}
}

var malformedMessages = map[string]string{
	"2 GB announced":              "Q\x7f\xff\xff\xff",
	"negative length":             "Q\xff\xff\xff\xff",
	"length below its own size":   "Q\x00\x00\x00\x01",
	"unknown type":                frame("?", ""),
	"empty Query":                 frame("Q", ""),
	"unterminated Query":          frame("Q", "SELECT 1"),
	"truncated Parse":             frame("P", "\x00SELECT 1\x00\x00\x05"),
	"truncated Bind":              frame("B", "\x00\x00\x00\x00\x00\x02\x00\x00\x00\x09a"),
	"negative Bind value":         frame("B", "\x00\x00\x00\x00\x00\x01\xff\xff\xff\xfe\x00\x00"),
	"negative FunctionCall value": frame("F", "\x00\x00\x00\x01\x00\x00\x00\x01\xff\xff\xff\xfe\x00\x00"),
	"truncated FunctionCall":      frame("F", "\x00"),
	"Describe of nothing":         frame("D", "X\x00"),
	"truncated Execute":           frame("E", "\x00\x00"),
}

func TestMalformedMessages(t *testing.T) {
	for name, data := range malformedMessages {
		t.Run(name, func(t *testing.T) {
			withBystander(t, func(server harness.Endpoint) {
				connect(t, server).sendBytes(data + frame("S", "")).expectRefusal()
			})
		})
	}
}

var malformedStartups = map[string]string{
	"2 GB announced":    "\x7f\xff\xff\xff",
	"negative length":   "\xff\xff\xff\xff",
	"no version":        frame("", ""),
	"protocol 2":        frame("", "\x00\x02\x00\x00\x00"),
	"unterminated name": frame("", "\x00\x03\x00\x00user"),
}

func TestMalformedStartup(t *testing.T) {
	for name, data := range malformedStartups {
		t.Run(name, func(t *testing.T) {
			withBystander(t, func(server harness.Endpoint) {
				dial(t, server).sendBytes(data).expectRefusal()
			})
		})
	}
}
