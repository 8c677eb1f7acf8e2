package changes

import (
	"bufio"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/eddydb/eddy/tests/harness"
)

// expectSeqs checks the first column of a result.
func expectSeqs(t *testing.T, conn *harness.Conn, sql string, want ...string) {
	t.Helper()
	var got []string
	for _, row := range conn.Rows(sql) {
		got = append(got, row[0])
	}
	if !slices.Equal(got, want) {
		t.Fatalf("%s: got %q, want %q", sql, got, want)
	}
}

func TestFetchAcknowledges(t *testing.T) {
	server, conn := start(t, "SUBSCRIBE (name = 'feed') TO t")
	conn.MustExec("INSERT INTO t SELECT generate_series(1, 6)")
	expectSeqs(t, conn, "FETCH SUBSCRIPTION 1 AFTER 0 LIMIT 2", "1", "2")
	expectSeqs(t, conn, "FETCH SUBSCRIPTION 1 AFTER 0 LIMIT 2", "1", "2")
	expectSeqs(t, conn, "FETCH SUBSCRIPTION 1 AFTER 2 LIMIT 1", "3")
	expectSeqs(t, conn, "FETCH SUBSCRIPTION 1 LIMIT 1", "3")
	conn.ExpectRows("SUBSCRIBE (name = 'feed', ttl = '1 day') TO t", "1")
	conn.ExpectRows("SELECT query, mode, seq, pending FROM eddy.subscriptions", "TO t|row-level|3|3")
	server.Restart()
	conn = server.Connect(t)
	if got := conn.Rows("FETCH SUBSCRIPTION $1 AFTER $2 AS CHANGES", 1, 0); len(got) != 3 || got[0][0] != "4" {
		t.Errorf("after a restart, got %q", got)
	}
	expectSeqs(t, conn, "FETCH SUBSCRIPTION "+conn.Value("SUBSCRIBE TO t AFTER $1", 4), "5", "6")
	expectSeqs(t, conn, "FETCH SUBSCRIPTION "+conn.Value("SUBSCRIBE TO t"))
}

func TestLastInCommitIsTheReaders(t *testing.T) {
	_, conn := start(t, "ENABLE CDC; SUBSCRIBE TO t")
	conn.MustExec("INSERT INTO t VALUES (1); INSERT INTO other VALUES (0); INSERT INTO t VALUES (2); INSERT INTO other VALUES (0), (0)")
	conn.MustExec("INSERT INTO t VALUES (3)")
	for _, want := range []string{"1 f", "3 t", "6 t"} {
		if row := conn.Rows("FETCH SUBSCRIPTION 1 LIMIT 1")[0]; row[0]+" "+row[10] != want {
			t.Errorf("got %q, want %s", row, want)
		}
	}
}

func TestValuesAreWhole(t *testing.T) {
	_, conn := start(t, `
		SET TimeZone = 'Asia/Tokyo'; CREATE TABLE w (id bigint PRIMARY KEY, n numeric, at timestamptz, body text, flag bool);
		INSERT INTO w VALUES (9007199254740993, 123456789012345678901234567.891, '2026-01-01', repeat('x', 200000), false)`)
	plain, quoted := conn.Value("SUBSCRIBE TO w"), conn.Value("SUBSCRIBE (numbers = strings) TO w")
	conn.MustExec("SET TimeZone = 'UTC'; UPDATE w SET flag = true")
	rest := `,"at":"2026-01-01T00:00:00+09:00","body":"` + strings.Repeat("x", 200000) + `","flag":`
	for id, numbers := range map[string]string{
		plain:  `{"id":9007199254740993,"n":123456789012345678901234567.891`,
		quoted: `{"id":"9007199254740993","n":"123456789012345678901234567.891"`,
	} {
		if row := conn.Rows("FETCH SUBSCRIPTION " + id)[0]; row[6] != numbers+rest+"false}" || row[7] != numbers+rest+"true}" {
			t.Errorf("got %.150s and %.150s", row[6], row[7])
		}
	}
}

func TestWaitingFetch(t *testing.T) {
	server, conn := start(t, "SUBSCRIBE TO t")
	waiter := server.Connect(t)
	const wait = "FETCH SUBSCRIPTION 1 WAIT '1 hour'"
	conn.ExpectRows("FETCH SUBSCRIPTION 1 WAIT '10 ms'")

	pending := waiter.StartBlocked(wait)
	conn.MustExec("INSERT INTO t VALUES (1)")
	pending.ExpectTag("FETCH 1")

	pending = waiter.StartBlocked(wait)
	for ended := false; !ended; { // until one comes after it
		conn.ExpectRows("FETCH SUBSCRIPTION 1")
		select {
		case <-pending.Done():
			ended = true
		default:
		}
	}
	pending.ExpectTag("FETCH 0")

	pending = waiter.StartBlocked(wait)
	conn.MustExec("UNSUBSCRIBE 1")
	pending.ExpectError("42704")
}

func TestSubscribeToAnUncommittedTable(t *testing.T) {
	_, conn := start(t, "BEGIN; CREATE TABLE fresh (n int); INSERT INTO fresh VALUES (1); SUBSCRIBE TO fresh")
	conn.ExpectRows("FETCH SUBSCRIPTION 1")
	conn.MustExec("COMMIT")
	expectSeqs(t, conn, "FETCH SUBSCRIPTION 1", "1")
	conn.ExpectError("25001", "CREATE TABLE never (n int); COPY (SUBSCRIBE TO never) TO STDOUT")
	conn.ExpectRows("SELECT id FROM eddy.subscriptions", "1")
}

func TestConsumeIsTransactional(t *testing.T) {
	server, conn := start(t, "SUBSCRIBE (name = 'feed') TO t; INSERT INTO t SELECT generate_series(1, 6)")
	conn.MustExec("BEGIN")
	conn.ExpectRows("SELECT seq FROM eddy.consume('feed', 2)", "1", "2")
	conn.MustExec("ROLLBACK; BEGIN")
	conn.ExpectRows("SELECT seq FROM eddy.consume(1) LIMIT 1", "1")
	conn.MustExec("SAVEPOINT s; SELECT * FROM eddy.consume(1); ROLLBACK TO s")
	conn.ExpectRows("SELECT seq FROM eddy.consume(1, 1)", "2")
	rival := server.Connect(t).StartBlocked("INSERT INTO other SELECT seq FROM eddy.consume('feed', 2)")
	conn.MustExec("COMMIT")
	rival.ExpectTag("INSERT 0 2")
	conn.ExpectRows("SELECT n FROM other", "3", "4")
	expectSeqs(t, conn, "FETCH SUBSCRIPTION 1 LIMIT 1", "5")
	conn.ExpectRows("SELECT seq FROM eddy.consume(1)", "6")
	conn.MustExec("SELECT * FROM eddy.consume(1); UNSUBSCRIBE 1")
	conn.ExpectRows("SELECT eddy.cdc_enabled()", "f")
}

func TestConsumeInOrderStopsAtTheLimit(t *testing.T) {
	_, conn := start(t, "SUBSCRIBE (name = 'feed') TO t; INSERT INTO t SELECT generate_series(1, 8)")
	conn.ExpectRows("SELECT seq FROM eddy.consume('feed') ORDER BY seq LIMIT 2", "1", "2")
	conn.ExpectRows("SELECT key->>'id' FROM eddy.consume('feed') e WHERE op = 'insert' ORDER BY e.seq, op LIMIT 1", "3")
	conn.ExpectRows("SELECT seq FROM (SELECT * FROM eddy.consume('feed')) e ORDER BY 1 LIMIT 1", "4")
	conn.ExpectRows("SELECT seq FROM eddy.consume('feed', 2) ORDER BY seq DESC", "6", "5")
	conn.ExpectRows("SELECT seq FROM eddy.consume('feed') ORDER BY -seq", "8", "7")
}

func TestCopyStreamsUntilCancelled(t *testing.T) {
	for subscription, want := range map[string][]string{
		"SELECT v FROM t": {"snapshot\t[]\t[]", "diff\t" + `[["a\\tb"]]` + "\t[]"},
		"TO t":            {"t\tinsert\t{\"id\":1}\t\\N\t" + `{"id":1,"v":"a\\tb"}` + "\tpostgres\t\\N\tt"},
	} {
		server, conn := start(t, "")
		streamer := server.Connect(t)
		reader, writer := io.Pipe()
		ended := make(chan error)
		go func() {
			_, err := streamer.PgConn().CopyTo(t.Context(), writer, "COPY (SUBSCRIBE "+subscription+") TO STDOUT")
			ended <- err
		}()
		conn.AwaitRows("SELECT count(*) FROM eddy.subscriptions", "1")
		conn.MustExec(`INSERT INTO t VALUES (1, E'a\tb')`)
		lines := bufio.NewScanner(reader)
		for _, suffix := range want {
			lines.Scan()
			if !strings.HasSuffix(lines.Text(), suffix) {
				t.Errorf("got %q, want it to end in %q", lines.Text(), suffix)
			}
		}
		if err := streamer.PgConn().CancelRequest(t.Context()); err != nil {
			t.Fatal(err)
		}
		if err := <-ended; harness.SQLState(err) != "57014" {
			t.Errorf("the stream ended with %v", err)
		}
		streamer.ExpectRows("SELECT count(*) FROM eddy.subscriptions", "0")
	}
}
