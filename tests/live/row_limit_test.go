package live_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/eddydb/eddy/tests/harness"
)

// execute sends one Execute for each limit and then a Sync, as a driver that wants only some rows does.
func (f *fixture) execute(sql string, limits ...uint32) (rows []string) {
	f.t.Helper()
	frontend := f.PgConn().Frontend()
	frontend.Send(&pgproto3.Parse{Query: sql})
	frontend.Send(&pgproto3.Bind{})
	for _, limit := range limits {
		frontend.Send(&pgproto3.Execute{MaxRows: limit})
	}
	frontend.Send(&pgproto3.Sync{})
	if err := frontend.Flush(); err != nil {
		f.t.Fatal(err)
	}
	for {
		message, err := frontend.Receive()
		if err != nil {
			f.t.Fatal(err)
		}
		switch m := message.(type) {
		case *pgproto3.DataRow:
			rows = append(rows, strings.Join(harness.Cells(m.Values), "|"))
		case *pgproto3.ErrorResponse:
			f.t.Fatalf("%s: %s", sql, m.Message)
		case *pgproto3.ReadyForQuery:
			return rows
		}
	}
}

func TestRowLimitConsumesOnlyWhatIsSent(t *testing.T) {
	for name, c := range map[string]struct{ subscribe, fetch string }{
		"diffs":           {"SUBSCRIBE SELECT * FROM item", "FETCH SUBSCRIPTION 1"},
		"rows":            {"SUBSCRIBE SELECT * FROM item", "FETCH SUBSCRIPTION 1 AS ROWS"},
		"positioned rows": {"SUBSCRIBE (positions) SELECT * FROM item ORDER BY n DESC", "FETCH SUBSCRIPTION 1 AS ROWS"},
		"group": {
			"SUBSCRIBE (group = g) SELECT 6 / n FROM item; SUBSCRIBE (group = g) TABLE item", "FETCH SUBSCRIPTION GROUP 'g'",
		},
		"events":         {"SUBSCRIBE TO item", "FETCH SUBSCRIPTION 1"},
		"consume":        {"SUBSCRIBE TO item", "SELECT * FROM eddy.consume(1)"},
		"sorted consume": {"SUBSCRIBE TO item", "SELECT * FROM eddy.consume(1) ORDER BY seq"},
	} {
		t.Run(name, func(t *testing.T) {
			pending := func() *fixture {
				f := start(t, "CREATE TABLE item (id int PRIMARY KEY, n int); INSERT INTO item VALUES (1, 1), (2, 2), (3, 3)")
				f.MustExec(c.subscribe)
				f.MustExec("UPDATE item SET n = n - 1")
				f.repeat(2, bump)
				return f
			}
			want := pending().execute(c.fetch, 0)
			for _, limits := range [][]uint32{{1}, {2}, {1, 2}} {
				f := pending()
				var got []string
				for range want {
					got = append(got, f.execute(c.fetch, limits...)...)
				}
				if len(want) < 4 || !slices.Equal(got, want) {
					t.Errorf("with limits %v:\n got %q\nwant %q", limits, got, want)
				}
			}
		})
	}
}

func TestHalfSentDiffIsNotTakenForWhole(t *testing.T) {
	f := start(t, "CREATE TABLE item (id int PRIMARY KEY, n int); INSERT INTO item VALUES (1, 1), (2, 2)")
	f.MustExec("SUBSCRIBE SELECT n FROM item")
	f.execute("FETCH SUBSCRIPTION 1 AS ROWS", 2)
	seq := f.expect("1", "1 diff +[2]")
	f.MustExec("DELETE FROM item")
	f.execute("FETCH SUBSCRIPTION 1 AS ROWS", 1)
	f.expect(after("1", seq), "1 snapshot")
}
