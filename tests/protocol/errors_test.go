package protocol

import (
	"slices"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/eddydb/eddy/tests/harness"
)

func TestErrorPositionsCountCharacters(t *testing.T) {
	harness.OnEachServer(t, func(t *testing.T, server harness.Endpoint) {
		conn := server.Connect(t)
		for _, c := range []struct {
			sql, code string
			position  int32
		}{
			{"SELECT '日本語', missing", "42703", 15},
			{"SELECT '日本語' FROM FROM", "42601", 19},
			{"SELECT 'é'; SELECT missing", "42703", 20},
			{"SELECT 'é';\n/* 😀 */ SELEC 1", "42601", 21},
			{"SELECT 'é'; SELECT 1 + 'x'", "22P02", 24},
		} {
			if got := conn.ExpectError(c.code, c.sql).Position; got != c.position {
				t.Errorf("%s: got position %d, want %d", c.sql, got, c.position)
			}
		}
	})
}

func TestErrorsNameTheirObjects(t *testing.T) {
	withTable(t, func(t *testing.T, _ *client, conn *harness.Conn) {
		unique := conn.ExpectError("23505", "INSERT INTO t VALUES (1)")
		notNull := conn.ExpectError("23502", "INSERT INTO t VALUES (NULL)")
		got := []string{
			unique.SeverityUnlocalized, unique.SchemaName, unique.TableName, unique.ConstraintName, notNull.TableName,
			notNull.ColumnName,
		}
		if want := []string{"ERROR", "public", "t", "t_pkey", "t", "id"}; !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

func sendCancel(t *testing.T, server harness.Endpoint, processID uint32, secret []byte) {
	t.Helper()
	canceller := dial(t, server)
	canceller.send(&pgproto3.CancelRequest{ProcessID: processID, SecretKey: secret}).expect("closed")
	_ = canceller.conn.Close()
}

func TestCancel(t *testing.T) {
	for name, sql := range map[string]string{
		"waiting": "UPDATE t SET id = 3",
		"computing": "INSERT INTO t SELECT a FROM generate_series(1, 100000) a, generate_series(1, 100000) b, generate_series(1, " +
			"100000) c WHERE a + b + c = 0",
	} {
		t.Run(name, func(t *testing.T) {
			harness.OnEachServer(t, func(t *testing.T, server harness.Endpoint) {
				holder, conn := server.Connect(t), server.Connect(t)
				holder.MustExec("CREATE TABLE t (id int); INSERT INTO t VALUES (1)")
				holder.MustExec("BEGIN; UPDATE t SET id = 2")
				pending := conn.StartBlocked(sql)
				for ended := false; !ended; { // a request that comes before the statement starts is ignored
					sendCancel(t, server, conn.PgConn().PID(), conn.PgConn().SecretKey())
					select {
					case <-pending.Done():
						ended = true
					case <-time.After(time.Second):
					}
				}
				pending.ExpectError("57014")
				conn.ExpectRows("SELECT id FROM t", "1")
			})
		})
	}
}

func TestCancelNeedsTheSecret(t *testing.T) {
	harness.OnEachServer(t, func(t *testing.T, server harness.Endpoint) {
		holder, conn := server.Connect(t), server.Connect(t)
		holder.MustExec("CREATE TABLE t (id int); INSERT INTO t VALUES (1)")
		holder.MustExec("BEGIN; UPDATE t SET id = 2")
		pending := conn.StartBlocked("UPDATE t SET id = 3")
		wrong := slices.Clone(conn.PgConn().SecretKey())
		wrong[0]++
		sendCancel(t, server, conn.PgConn().PID(), wrong)
		holder.MustExec("COMMIT")
		pending.ExpectTag("UPDATE 1")
	})
}

func TestDroppedConnectionRollsBack(t *testing.T) {
	withTable(t, func(_ *testing.T, c *client, other *harness.Conn) {
		c.send(parse("UPDATE t SET v = 'lost'"), bind(), execute, flush).expect(parsed, bound, "UPDATE 3")
		_ = c.conn.Close()
		other.ExpectRows("UPDATE t SET v = v || '!' WHERE id = 1 RETURNING v", "a!")
	})
}

func TestInvalidUTF8(t *testing.T) {
	withTable(t, func(_ *testing.T, c *client, _ *harness.Conn) {
		c.send(query("SELECT '\xff'")).expect("ERROR 22021", "Ready I")
		c.send(parse("SELECT 1 AS \"\xc3\""), syncMessage).expect("ERROR 22021", "Ready I")
		for _, value := range []string{"\xff", "a\x00b"} {
			for format := range int16(2) {
				message := bind(value)
				message.ParameterFormatCodes = []int16{format}
				c.send(parse("SELECT $1::text"), message, syncMessage).expect(parsed, "ERROR 22021", "Ready I")
			}
		}
	})
}
