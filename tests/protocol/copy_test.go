package protocol

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/eddydb/eddy/tests/harness"
)

const copyTable = "CREATE TABLE c (id int PRIMARY KEY, v varchar(9), n numeric DEFAULT 7, twice int GENERATED ALWAYS AS (id * 2) STORED)"

func copyIn(t *testing.T, conn *harness.Conn, sql string, data io.Reader) *pgconn.PgError {
	t.Helper()
	_, err := conn.PgConn().CopyFrom(t.Context(), data, sql)
	failure, ok := errors.AsType[*pgconn.PgError](err)
	if err != nil && !ok {
		t.Fatal(err)
	}
	return failure
}

func copyOut(t *testing.T, conn *harness.Conn, sql string) string {
	t.Helper()
	var out strings.Builder
	if _, err := conn.PgConn().CopyTo(t.Context(), &out, sql); err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
	return out.String()
}

func TestCopyRoundTrips(t *testing.T) {
	harness.OnEachServer(t, func(t *testing.T, server harness.Endpoint) {
		conn := server.Connect(t)
		conn.MustExec(copyTable + `; INSERT INTO c VALUES (1, E'a\t"\\,\né', 1.50), (2, '', NULL), (3, NULL, 0), (4, '\N', 0)`)
		text := copyOut(t, conn, "COPY c TO STDOUT")
		for options, want := range map[string]string{
			"":                     "1\ta\\t\"\\\\,\\né\t1.50\n2\t\t\\N\n3\t\\N\t0\n4\t\\\\N\t0\n",
			"(FORMAT csv, HEADER)": "id,v,n\n1,\"a\t\"\"\\,\né\",1.50\n2,\"\",\n3,,0\n4,\\N,0\n",
			`CSV DELIMITER ';' NULL 'x' QUOTE '''' ESCAPE '\' ENCODING 'latin1'`: "1;'a\t\"\\\\,\n\xe9';1.50\n2;;x\n3;x;0\n4;\\N;0\n",
			"(FORMAT binary)": "",
		} {
			data := copyOut(t, conn, "COPY c TO STDOUT "+options)
			if want != "" && data != want {
				t.Errorf("%s: got %q, want %q", options, data, want)
			}
			conn.MustExec("TRUNCATE c")
			if err := copyIn(t, conn, "COPY c FROM STDIN "+options, iotest.OneByteReader(strings.NewReader(data))); err != nil {
				t.Fatalf("%s: %v", options, err)
			}
			if got := copyOut(t, conn, "COPY c TO STDOUT"); got != text {
				t.Errorf("%s: read back as %q", options, got)
			}
		}
		got := copyOut(t, conn, "COPY (DELETE FROM c WHERE id = 3 RETURNING twice, v) TO STDOUT (FORMAT csv, FORCE_QUOTE *)")
		if got != "\"6\",\n" {
			t.Errorf("got %q", got)
		}
	})
}

func TestCopyOptionsForReading(t *testing.T) {
	harness.OnEachServer(t, func(t *testing.T, server harness.Endpoint) {
		conn := server.Connect(t)
		conn.MustExec(copyTable)
		for sql, data := range map[string]string{
			"COPY c (id, v) FROM STDIN WHERE id < 2 AND n = 7":                                 "1\t\\101\\x42\\q\r\n9\tz\r\n\\.\r\n",
			"COPY c FROM STDIN (FORMAT csv, HEADER match, FORCE_NOT_NULL (v), FORCE_NULL (n))": "id,v,n\n2,,\"\"",
		} {
			if err := copyIn(t, conn, sql, strings.NewReader(data)); err != nil {
				t.Fatalf("%s: %v", sql, err)
			}
		}
		conn.ExpectRows("SELECT * FROM c ORDER BY id", "1|ABq|7|2", "2||NULL|4")
	})
}

func TestFailedCopyNamesItsPlaceAndLoadsNothing(t *testing.T) {
	harness.OnEachServer(t, func(t *testing.T, server harness.Endpoint) {
		conn := server.Connect(t)
		conn.MustExec(copyTable)
		for data, want := range map[string]string{
			"1,a,1\nx,b,2\n":            `22P02 COPY c, line 2, column id: "x"`,
			"1,\"a\nb\",1\n2,b\n":       `22P04 COPY c, line`,
			"1,a,1,1\n":                 `22P04 COPY c, line 1: "1,a,1,1"`,
			"1,far too long,1\n":        `22001 COPY c, line 1, column v: "far too long"`,
			"1,a,1\n2,b,2\n1,c,3\n":     `23505 COPY c, line 3`,
			"1,a,1\n2,\"b,2":            `22P04 COPY c, line 2`,
			"1,a,1\n2,\xe9\xe9\xe9,2\n": `22021 COPY c, line 2`,
			"1,a,1\n2,b,2\r\n":          `22P04 COPY c, line 2`,
		} {
			err := copyIn(t, conn, "COPY c FROM STDIN CSV", strings.NewReader(data))
			if err == nil || !strings.HasPrefix(err.Code+" "+err.Where, want) {
				t.Errorf("%q: got %#v, want %s", data, err, want)
			}
		}
		broken := io.MultiReader(strings.NewReader("1,a,1\n"), iotest.ErrReader(errors.New("unplugged")))
		if err := copyIn(t, conn, "COPY c FROM STDIN CSV", broken); err == nil || err.Code != "57014" {
			t.Errorf("after CopyFail, got %v", err)
		}
		c := connect(t, server)
		c.send(query("COPY c FROM STDIN CSV")).expect("CopyInResponse")
		c.send(&pgproto3.CopyData{Data: []byte("1,a,1\n")})
		_ = c.conn.Close()
		conn.MustExec("BEGIN; LOCK c")
		conn.ExpectRows("SELECT * FROM c")
	})
}

func TestCopyTakesFilesAsTheyAreSaved(t *testing.T) {
	conn := harness.StartEddy(t).Connect(t)
	conn.MustExec(copyTable)
	for data, options := range map[string]string{
		"\uFEFF\"1\",é,7\r\n": "", "1,é,7\r": "", "1;\xe9;": ", DELIMITER ';', ENCODING 'WIN1252', NULL 'x', DEFAULT ''",
		"\xff\xfe1\x00,\x00\xe9\x00,\x007\x00": ", ENCODING 'UTF16'",
	} {
		if err := copyIn(t, conn, "COPY c FROM STDIN (FORMAT csv"+options+")", strings.NewReader(data)); err != nil {
			t.Fatalf("%q: %v", data, err)
		}
		conn.ExpectRows("DELETE FROM c RETURNING *", "1|é|7|2")
	}
	for data, cause := range map[string]string{
		"1;a;2\n": "DELIMITER", "id,v,n\n": "HEADER", "1,\xe9,2\n": "ENCODING", "1,a,2\n\n": "empty",
	} {
		if err := copyIn(t, conn, "COPY c FROM STDIN CSV", strings.NewReader(data)); err == nil || !strings.Contains(err.Hint, cause) {
			t.Errorf("%q: got %#v, want a hint about %s", data, err, cause)
		}
	}
}

func TestCursorIsAPortal(t *testing.T) {
	withTable(t, func(_ *testing.T, c *client, _ *harness.Conn) {
		c.send(query("BEGIN"), parse("DECLARE c CURSOR FOR SELECT id FROM t WHERE id > $1 ORDER BY id"), bind("1"), execute,
			&pgproto3.Describe{ObjectType: 'P', Name: "c"}, &pgproto3.Execute{Portal: "c", MaxRows: 1}, syncMessage, query("FETCH ALL c"))
		c.expect("BEGIN", "Ready T", parsed, bound, "DECLARE CURSOR", "Columns id", "Row 2", "PortalSuspended", "Ready T", "Columns id",
			"Row 3", "FETCH 1", "Ready T")
	})
}
