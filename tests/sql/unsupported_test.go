package sql

import (
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"

	"github.com/eddydb/eddy/tests/harness"
)

func TestUnsupportedIsRefused(t *testing.T) {
	conn := harness.StartEddy(t).Connect(t)
	forEachUnsupported(t, conn, func(sql string) {
		for protocol, run := range map[string]func() outcome{
			"simple":   func() outcome { return runSimple(conn, sql) },
			"extended": func() outcome { return runExtended(conn, sql, textFormat) },
		} {
			conn.MustExec("BEGIN")
			err := run().err
			conn.MustExec("ROLLBACK")
			if harness.SQLState(err) != "0A000" {
				t.Errorf("%s\n%s protocol: got error %v, want SQLSTATE 0A000", sql, protocol, err)
				return
			}
		}
	})
}

// forEachUnsupported runs the list's set-up on conn and calls check with each listed statement.
func forEachUnsupported(t *testing.T, conn *harness.Conn, check func(sql string)) {
	datadriven.RunTest(t, "testdata/unsupported", func(t *testing.T, d *datadriven.TestData) string {
		switch d.Cmd {
		case "setup":
			conn.MustExec(d.Input)
		case "refused":
			for sql := range strings.SplitSeq(d.Input, "\n") {
				check(sql)
			}
		default:
			d.Fatalf(t, "unknown directive %q", d.Cmd)
		}
		return ""
	})
}
