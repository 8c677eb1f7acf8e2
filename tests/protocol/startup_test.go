package protocol

import (
	"io"
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/eddydb/eddy/tests/harness"
)

func (c *client) expectDeclined(request pgproto3.FrontendMessage) {
	c.t.Helper()
	c.send(request)
	var answer [1]byte
	if _, err := io.ReadFull(c.conn, answer[:]); err != nil || answer[0] != 'N' {
		c.t.Fatalf("%T: got %q, error %v; want N", request, answer, err)
	}
}

func TestTLSIsDeclined(t *testing.T) {
	harness.OnEachServer(t, func(t *testing.T, server harness.Endpoint) {
		c := dial(t, server)
		c.expectDeclined(&pgproto3.SSLRequest{})
		c.send(startup(server)).expect(welcome...)
	})
}

// PostgreSQL's answer depends on how it was built.
func TestGSSIsDeclined(t *testing.T) {
	server := harness.StartEddy(t).Endpoint
	c := dial(t, server)
	c.expectDeclined(&pgproto3.GSSEncRequest{})
	c.expectDeclined(&pgproto3.SSLRequest{})
	c.send(startup(server)).expect(welcome...)
}

func TestParameterStatus(t *testing.T) {
	harness.OnEachServer(t, func(t *testing.T, server harness.Endpoint) {
		c, hello := dial(t, server), startup(server)
		hello.Parameters["application_name"] = "app"
		hello.Parameters["client_encoding"] = "'utf-8'"
		hello.Parameters["datestyle"] = "ISO"
		hello.Parameters["TIMEZONE"] = "Asia/Tokyo"
		c.send(hello).expect(welcome...)
		expectSetting := func(name, want string) {
			t.Helper()
			if got := c.settings[name]; got != want {
				t.Errorf("%s: got %q, want %q", name, got, want)
			}
		}
		for name, want := range map[string]string{
			"server_encoding": "UTF8", "client_encoding": "UTF8", "DateStyle": "ISO, MDY", "IntervalStyle": "postgres",
			"TimeZone": "Asia/Tokyo", "integer_datetimes": "on", "standard_conforming_strings": "on",
			"application_name": "app", "is_superuser": "on", "session_authorization": "postgres",
			"default_transaction_read_only": "off", "in_hot_standby": "off",
		} {
			expectSetting(name, want)
		}
		c.send(query("SHOW server_version")).expect("Columns server_version", "Row "+c.settings["server_version"], "SHOW", "Ready I")

		c.send(query("SET TIME ZONE 'UTC'; BEGIN; SET application_name = 'other'")).expect("SET", "BEGIN", "SET", "Ready T")
		expectSetting("application_name", "other")
		c.send(query("ROLLBACK; SET TIME ZONE 'Europe/Paris'")).expect("ROLLBACK", "SET", "Ready I")
		expectSetting("application_name", "app")
		expectSetting("TimeZone", "Europe/Paris")
		c.send(query("RESET ALL")).expect("RESET", "Ready I")
		expectSetting("TimeZone", "Asia/Tokyo")
	})
}

func TestNewerProtocolIsNegotiatedDown(t *testing.T) {
	harness.OnEachServer(t, func(t *testing.T, server harness.Endpoint) {
		c, hello := dial(t, server), startup(server)
		hello.ProtocolVersion = pgproto3.ProtocolVersion32
		hello.Parameters["_pq_.novelty"] = "on"
		c.send(hello).expect("Negotiate 0 [_pq_.novelty]")
		c.expect(welcome...)
	})
}

func TestStartupIsRefused(t *testing.T) {
	harness.OnEachServer(t, func(t *testing.T, server harness.Endpoint) {
		for _, refusal := range []struct{ key, value, want string }{
			{"database", "missing", "FATAL 3D000"},
			{"user", "missing", "FATAL 28000"},
			{"user", "", "FATAL 28000"},
			{"TimeZone", "Nowhere/Land", "FATAL 22023"},
			{"options", "-c missing=1", "FATAL 42704"},
			{"options", "-c jit", "FATAL 42601"},
			{"options", "jit=off", "FATAL 42601"},
			{"options", "-c", "FATAL 42601"},
		} {
			c, hello := dial(t, server), startup(server)
			hello.Parameters[refusal.key] = refusal.value
			got := c.send(hello).next()
			if got == "AuthenticationOk" {
				got = c.next()
			}
			if got != refusal.want {
				t.Errorf("%s=%q: got %s, want %s", refusal.key, refusal.value, got, refusal.want)
			}
			c.expect("closed")
		}
	})
}

func TestOptions(t *testing.T) {
	harness.OnEachServer(t, func(t *testing.T, server harness.Endpoint) {
		t.Setenv("PGOPTIONS", `-c lock_timeout=5s  -cTimeZone=Asia/Tokyo --statement-timeout=1h -c app.note=a\ b\\c\=d`)
		conn := server.Connect(t)
		conn.MustExec("SET lock_timeout = 0; RESET ALL")
		for name, want := range map[string]string{
			"lock_timeout": "5s", "timezone": "Asia/Tokyo", "statement_timeout": "1h", "app.note": `a b\c=d`,
		} {
			conn.ExpectRows("SHOW "+name, want)
		}
	})
}
