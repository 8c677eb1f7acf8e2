package engine

import (
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/vfs"
	"github.com/jonboulle/clockwork"

	"github.com/eddydb/eddy/engine/activity"
	"github.com/eddydb/eddy/engine/commands"
	"github.com/eddydb/eddy/engine/settings"
	"github.com/eddydb/eddy/executor"
	"github.com/eddydb/eddy/executor/catalogs"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

// rowClient passes on each row as text.
type rowClient struct {
	NoClient
	onRow func(row string)
}

func (c *rowClient) Row(env *types.Env, columns []plan.ResultColumn, _ []bool, values []types.Value) error {
	texts := make([]string, len(values))
	for i, v := range values {
		if !v.IsNull() {
			texts[i] = columns[i].Type.Text(env, v)
		}
	}
	c.onRow(strings.Join(texts, "|"))
	return nil
}

type testSession struct {
	*Session
	t      *testing.T
	client *rowClient
}

func openTestSession(t *testing.T) *testSession {
	clock, logger := clockwork.NewRealClock(), slog.Default()
	InstallFunctions()
	store, err := storage.Open(storage.Options{
		Dir: "data", FS: vfs.NewMem(), Clock: clock, Logger: logger, Halt: func(err error) { panic(err) },
		Builtin: slices.Concat(catalogs.Builtin(), Builtin()),
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = store.Close() })
	e := New(Parts{
		Services: commands.Services{Store: store, Processes: activity.NewRegistry(store, clock, 2)},
		Executor: executor.New(nil), Clock: clock, Logger: logger, Defaults: settings.Defaults(),
	})
	client := &rowClient{}
	s, err := e.Open(t.Context(), Login{Role: schema.SuperuserID, Database: schema.DefaultDatabaseName}, client)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return &testSession{Session: s, t: t, client: client}
}

// each runs a query, and calls onRow while it is between two rows.
func (s *testSession) each(sql string, onRow func(row string)) {
	s.t.Helper()
	s.client.onRow = onRow
	if err := s.Query(sql); err != nil {
		s.t.Fatalf("%s: %v", sql, err)
	}
}

func (s *testSession) expect(sql string, want ...string) {
	s.t.Helper()
	var got []string
	s.each(sql, func(row string) { got = append(got, row) })
	if !slices.Equal(got, want) {
		s.t.Errorf("%s: got %q, want %q", sql, got, want)
	}
}

// nested returns a nested statement's rows, or the code of its error.
func (s *testSession) nested(as Nesting, sql string, arguments ...types.Value) string {
	parsed, err := parser.Split(sql)
	if err != nil {
		s.t.Fatal(err)
	}
	var rows []string
	statement := Statement{Parsed: parsed[0], Params: slices.Repeat([]*types.Type{types.Text}, len(arguments)), Arguments: arguments}
	client := &rowClient{onRow: func(row string) { rows = append(rows, row) }}
	if _, err := s.RunNested(s.t.Context(), statement, as, client); err != nil {
		return string(sqlerr.From(err).Code)
	}
	return strings.Join(rows, ",")
}

func TestNestedStatementHasItsOwnSnapshotAndParameters(t *testing.T) {
	s := openTestSession(t)
	s.expect("CREATE TABLE t (n int PRIMARY KEY); INSERT INTO t VALUES (1), (2)")
	var seen []string
	s.each("SELECT n FROM t", func(row string) {
		s.nested(Nesting{}, "INSERT INTO t VALUES ($1::int + 10)", types.NewString(row))
		seen = append(seen, row+":"+s.nested(Nesting{}, "SELECT n FROM t"))
	})
	if want := []string{"1:1,2,11", "2:1,2,11,12"}; !slices.Equal(seen, want) {
		t.Errorf("got %q, want %q", seen, want)
	}
	s.expect("SELECT count(*) FROM t", "4")
}

func TestNestedStatementSharesTheTransaction(t *testing.T) {
	s := openTestSession(t)
	s.expect("CREATE TABLE t (n int PRIMARY KEY)")
	s.each("BEGIN; SELECT 1", func(string) {
		s.nested(Nesting{}, "INSERT INTO t VALUES (1)")
		for sql, want := range map[string]string{"COMMIT": "2D000", "SAVEPOINT s": "2D000", "DISCARD ALL": "25001", "VACUUM": "25001"} {
			if got := s.nested(Nesting{}, sql); got != want {
				t.Errorf("%s: got %q, want %q", sql, got, want)
			}
		}
	})
	s.expect("SELECT n FROM t; ROLLBACK", "1")
	s.expect("SELECT n FROM t")
}

func TestFailedNestedStatementIsUndoneAlone(t *testing.T) {
	s := openTestSession(t)
	s.expect("CREATE TABLE t (n int PRIMARY KEY)")
	s.each("INSERT INTO t VALUES (1); SELECT 1", func(string) {
		got := s.nested(Nesting{},
			"INSERT INTO t SELECT 3 - n FROM generate_series(1, 2) n WHERE set_config('application_name', 'x', false) <> ''")
		if got != "23505" {
			t.Errorf("got %q, want a unique violation", got)
		}
		s.nested(Nesting{}, "INSERT INTO t VALUES (5)")
	})
	s.expect("SELECT n, current_setting('application_name') FROM t", "1|", "5|")
}

func TestNestedStatementHasItsOwnRole(t *testing.T) {
	s := openTestSession(t)
	s.expect("CREATE ROLE clerk; CREATE TABLE secrets (n int); CREATE SCHEMA desk AUTHORIZATION clerk")
	as := Nesting{Role: s.engine.Store.Catalog().Role("clerk").ID, SearchPath: []string{"desk"}}
	s.each("SELECT 1", func(string) {
		got := fmt.Sprint(
			s.nested(as, "SELECT current_user, session_user, current_schema"), " ",
			s.nested(as, "SELECT * FROM public.secrets"), " ",
			s.nested(as, "SELECT set_config('app.note', 'kept', false)"),
		)
		if want := "clerk|postgres|desk 42501 kept"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	})
	s.expect("SELECT current_user, current_schema, current_setting('app.note')", "postgres|public|kept")
}

func TestNestingIsBounded(t *testing.T) {
	s := openTestSession(t)
	parsed, err := parser.Split("SELECT 1")
	if err != nil {
		t.Fatal(err)
	}
	depth := 0
	var deepest error
	client := &rowClient{}
	client.onRow = func(string) {
		depth++
		if _, err := s.RunNested(t.Context(), Statement{Parsed: parsed[0]}, Nesting{}, client); err != nil {
			deepest = err
		}
	}
	s.each("SELECT 1", client.onRow)
	if depth != MaxNesting+1 || !sqlerr.Is(deepest, sqlerr.StatementTooComplex) {
		t.Errorf("stopped at depth %d with %v", depth, deepest)
	}
}
