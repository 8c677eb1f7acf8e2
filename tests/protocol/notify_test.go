package protocol

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/eddydb/eddy/subscriptions/channels"
	"github.com/eddydb/eddy/tests/harness"
)

// heard runs sql and checks the notifications that come before ReadyForQuery.
func (c *client) heard(sql string, want ...string) {
	c.t.Helper()
	c.send(query(sql))
	var got []string
	for message := c.next(); !strings.HasPrefix(message, "Ready"); message = c.next() {
		if message == "closed" || strings.HasPrefix(message, "ERROR") {
			c.t.Fatalf("%s: %s: %s", sql, message, c.failure.Message)
		} else if notification, ok := strings.CutPrefix(message, "Notification "); ok {
			got = append(got, notification)
		}
	}
	if fmt.Sprintf("%q", got) != fmt.Sprintf("%q", want) {
		c.t.Fatalf("%s: heard %q, want %q", sql, got, want)
	}
}

// withListener is withTable with a client that listens on channel a.
func withListener(t *testing.T, test func(t *testing.T, c *client, other *harness.Conn)) {
	withTable(t, func(t *testing.T, c *client, other *harness.Conn) {
		c.send(query("LISTEN a")).expect("LISTEN", "Ready I")
		test(t, c, other)
	})
}

func TestIdleListenerHearsInCommitOrder(t *testing.T) {
	withListener(t, func(t *testing.T, c *client, other *harness.Conn) {
		c.heard(`LISTEN "B"`)
		other.MustExec(`NOTIFY b, 'unheard'; NOTIFY "B", 'é'; NOTIFY A; INSERT INTO t VALUES (4)`)
		c.expect("Notification B:é", "Notification a:")
		if c.sender != other.PgConn().PID() {
			t.Errorf("sender %d, want %d", c.sender, other.PgConn().PID())
		}
		for i := range 50 {
			other.MustExec(fmt.Sprintf("NOTIFY a, '%d'", i))
			other.MustExec("SELECT pg_notify($1, $2)", "B", strconv.Itoa(i))
		}
		for i := range 50 {
			c.expect(fmt.Sprint("Notification a:", i), fmt.Sprint("Notification B:", i))
		}
	})
}

func TestOwnNotificationsComeBeforeReady(t *testing.T) {
	withListener(t, func(_ *testing.T, c *client, _ *harness.Conn) {
		c.send(query("NOTIFY a, 'x'")).expect("NOTIFY", "Notification a:x", "Ready I")
		c.send(parse("NOTIFY a, 'y'"), bind(), execute, syncMessage).expect(parsed, bound, "NOTIFY", "Notification a:y", "Ready I")
		c.heard("SELECT pg_notify('a', v) FROM t", "a:a", "a:b", "a:")
		c.heard("BEGIN READ ONLY; NOTIFY a; COMMIT", "a:")
	})
}

func TestNotificationsFollowTheTransaction(t *testing.T) {
	withListener(t, func(_ *testing.T, c *client, _ *harness.Conn) {
		c.heard("NOTIFY a, '1'; NOTIFY a, '2'; NOTIFY a, '1'", "a:1", "a:2")
		c.heard("BEGIN; NOTIFY a, '1'; COMMIT; NOTIFY a, '1'", "a:1", "a:1")
		c.heard("BEGIN; NOTIFY a; ROLLBACK")
		c.heard(`BEGIN; NOTIFY a, '1'; SAVEPOINT s; NOTIFY a, '1'; NOTIFY a, '2'; NOTIFY a, '3'; ROLLBACK TO s;
			NOTIFY a, '4'; NOTIFY a, '2'; NOTIFY a, '1'; RELEASE s`)
		c.heard("COMMIT", "a:1", "a:4", "a:2")
		c.send(query("NOTIFY a; INSERT INTO t VALUES (1)")).expect("NOTIFY", "ERROR 23505", "Ready I")
		c.heard("NOTIFY a, 'last'", "a:last")
	})
}

func TestListeningChangesAtCommit(t *testing.T) {
	withTable(t, func(_ *testing.T, c *client, other *harness.Conn) {
		c.heard("UNLISTEN a; UNLISTEN *")
		c.heard("BEGIN; LISTEN a; ROLLBACK; NOTIFY a")
		c.heard("BEGIN; LISTEN a")
		other.MustExec("NOTIFY a, 'early'")
		c.heard("NOTIFY b; LISTEN b; LISTEN b; SAVEPOINT s; LISTEN c; UNLISTEN a; ROLLBACK TO s; NOTIFY c; COMMIT", "b:")
		c.send(query("SELECT * FROM pg_listening_channels()")).expect("Columns pg_listening_channels", "Row a", "Row b",
			"SELECT 2", "Ready I")
		c.heard("BEGIN; UNLISTEN *; ROLLBACK; NOTIFY a", "a:")
		c.heard("BEGIN; UNLISTEN a; UNLISTEN b; LISTEN b")
		other.MustExec("NOTIFY a; NOTIFY b")
		c.heard("NOTIFY a, 'own'; COMMIT", "b:")
		for _, leave := range []string{"UNLISTEN *", "DISCARD ALL"} {
			c.heard("LISTEN a; NOTIFY a", "a:")
			c.heard(leave)
			c.heard("NOTIFY a; NOTIFY b")
		}
	})
}

func TestNotificationsWaitForTheEndOfATransaction(t *testing.T) {
	withListener(t, func(_ *testing.T, c *client, other *harness.Conn) {
		c.heard("BEGIN")
		other.MustExec("NOTIFY a, '1'")
		c.heard("SELECT 1")
		c.send(query("SELECT * FROM missing")).expect("ERROR 42P01", "Ready E")
		c.heard("ROLLBACK", "a:1")

		c.send(parse("SELECT 1"), bind(), flush).expect(parsed, bound)
		other.MustExec("NOTIFY a, '2'")
		c.send(execute, syncMessage).expect("Row 1", "SELECT 1", "Notification a:2", "Ready I")
	})
}

func TestListenerStillTimesOutInATransaction(t *testing.T) {
	withListener(t, func(_ *testing.T, c *client, other *harness.Conn) {
		c.heard("SET idle_in_transaction_session_timeout = 50; BEGIN")
		other.MustExec("NOTIFY a")
		c.expect("FATAL 25P03", "closed")
	})
}

func TestNotifyingDoesNotMakeAReaderFailToSerialize(t *testing.T) {
	withListener(t, func(_ *testing.T, c *client, other *harness.Conn) {
		c.heard("BEGIN ISOLATION LEVEL SERIALIZABLE; SELECT * FROM t; NOTIFY a")
		other.MustExec("DELETE FROM t")
		c.heard("COMMIT", "a:")
	})
}

func TestNotificationLimits(t *testing.T) {
	withListener(t, func(t *testing.T, c *client, other *harness.Conn) {
		name, payload := strings.Repeat("n", 63), strings.Repeat("p", 7999)
		for sql, want := range map[string]string{
			"SELECT pg_notify('', 'x')":                "channel name cannot be empty",
			"SELECT pg_notify(NULL, 'x')":              "channel name cannot be empty",
			"SELECT pg_notify('" + name + "n', '')":    "channel name too long",
			"SELECT pg_notify('a', repeat('é', 4000))": "payload string too long",
			"NOTIFY a, '" + payload + "p'":             "payload string too long",
		} {
			if got := other.ExpectError("22023", sql).Message; got != want {
				t.Errorf("%.50s: got %q, want %q", sql, got, want)
			}
		}
		c.heard("LISTEN " + name + "cut")
		c.heard("SELECT pg_notify('"+name+"', '"+payload+"')", name+":"+payload)
	})
}

func TestListenersSurviveNotificationsRacingWithQueries(t *testing.T) {
	withListener(t, func(t *testing.T, c *client, other *harness.Conn) {
		const count = 300
		var script strings.Builder
		for i := range count {
			fmt.Fprintf(&script, "BEGIN; NOTIFY a, '%d'; COMMIT;", i)
		}
		sending := other.Start(script.String())
		for next := 0; next < count; {
			c.send(query(";"))
			for message := c.next(); message != "Ready I"; message = c.next() {
				if message == fmt.Sprint("Notification a:", next) {
					next++
				} else if message != "EmptyQueryResponse" {
					t.Fatalf("got %q before notification %d", message, next)
				}
			}
		}
		sending.ExpectTag("COMMIT")
	})
}

func TestTaskNotifies(t *testing.T) {
	server := harness.StartEddy(t)
	c, other := connect(t, server.Endpoint), server.Connect(t)
	c.heard("LISTEN a")
	other.MustExec("SCHEDULE 'fails' ONCE AFTER 0 AS $$NOTIFY a, 'failed'; SELECT 1 / 0$$")
	other.AwaitRows("SELECT last_error FROM eddy.tasks", "division by zero")
	other.MustExec("SCHEDULE 'notifies' ONCE AFTER 0 AS $$NOTIFY a, '1'; SELECT pg_notify('a', '2')$$")
	c.expect("Notification a:1", "Notification a:2")
	server.Stop()
	c.expect("FATAL 57P01", "closed")
}

// flood commits, at once, notifications on channel a that fill a mailbox, and returns how many.
func flood(sender *harness.Conn) int {
	const size = 7900
	count := channels.MaxUnreadBytes/size + 1
	sender.MustExec(fmt.Sprintf("SELECT pg_notify('a', n::text || '%s') FROM generate_series(1, %d) n", strings.Repeat(" ", size), count))
	return count
}

func TestListenerThatFallsBehindIsDisconnected(t *testing.T) {
	server := harness.StartEddy(t)
	sender := server.Connect(t)
	reading, stalled, inTransaction := connect(t, server.Endpoint), connect(t, server.Endpoint), connect(t, server.Endpoint)
	reading.heard("LISTEN a")
	stalled.heard("LISTEN a")
	inTransaction.heard("BEGIN; LISTEN a; COMMIT; BEGIN")
	for range 3 {
		for n := range flood(sender) {
			if got := strings.TrimSpace(reading.next()); got != fmt.Sprint("Notification a:", n+1) {
				t.Fatalf("got %q, want notification %d", got, n+1)
			}
		}
	}
	inTransaction.expect("FATAL 54000", "closed")
	last := stalled.next()
	for strings.HasPrefix(last, "Notification") {
		last = stalled.next()
	}
	if last != "FATAL 54000" || !strings.Contains(stalled.failure.Message, "notifications are unread") {
		t.Errorf("got %q: %s", last, stalled.failure.Message)
	}
	stalled.expect("closed")
}
