package live_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"
	"github.com/jackc/pgx/v5"

	"github.com/eddydb/eddy/tests/harness"
)

// TestScripts runs testdata in both protocols. The commands are:
//
//	run [conn=NAME]  runs each line and prints its rows or SQLSTATE, then fetches every subscription
//	new              is run, on a new server
//	restart          restarts the server, then fetches every subscription
func TestScripts(t *testing.T) {
	for name, mode := range map[string]pgx.QueryExecMode{
		"simple": pgx.QueryExecModeSimpleProtocol, "extended": pgx.QueryExecModeDescribeExec,
	} {
		t.Run(name, func(t *testing.T) {
			datadriven.Walk(t, "testdata", func(t *testing.T, path string) {
				s := &script{t: t, mode: mode}
				datadriven.RunTest(t, path, s.command)
			})
		})
	}
}

type script struct {
	*fixture
	t     *testing.T
	mode  pgx.QueryExecMode
	conns map[string]*harness.Conn
	out   strings.Builder
}

func (s *script) command(t *testing.T, d *datadriven.TestData) string {
	switch d.Cmd {
	case "new":
		s.fixture, s.conns = start(s.t, ""), map[string]*harness.Conn{}
	case "restart":
		s.restart()
		clear(s.conns)
	case "run":
	default:
		d.Fatalf(t, "unknown command %s", d.Cmd)
	}
	var name string
	d.MaybeScanArgs(t, "conn", &name)
	if s.conns[name] == nil {
		s.conns[name] = s.connect()
	}
	s.out.Reset()
	for sql := range strings.Lines(d.Input) {
		for _, row := range s.try(s.conns[name], "", sql) {
			fmt.Fprintln(&s.out, strings.Join(row, "|"))
		}
	}
	for _, row := range s.Rows("SELECT id FROM eddy.subscriptions") {
		for _, diff := range parseDiffs(t, s.try(s.Conn, row[0]+" ", "FETCH SUBSCRIPTION "+row[0])) {
			fmt.Fprintln(&s.out, diff)
		}
	}
	return s.out.String()
}

func (s *script) try(c *harness.Conn, prefix, sql string) [][]string {
	rows, err := c.TryRows(sql, s.mode)
	if err != nil {
		s.t.Logf("%s: %v", sql, err)
		fmt.Fprintf(&s.out, "%sERROR %s\n", prefix, harness.SQLState(err))
	}
	return rows
}
