package access

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/eddydb/eddy/tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

const arrow = " => "

func forEachScript(t *testing.T, test func(t *testing.T, path string)) {
	paths, err := filepath.Glob("testdata/*.sql")
	if err != nil || paths == nil {
		t.Fatalf("no scripts: %v", err)
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".sql"), func(t *testing.T) { test(t, path) })
	}
}

// A statement that a role repeats is prepared only once in the second mode, so it meets a plan made before a REVOKE.
func TestScripts(t *testing.T) {
	forEachScript(t, func(t *testing.T, path string) {
		for _, mode := range []pgx.QueryExecMode{pgx.QueryExecModeSimpleProtocol, pgx.QueryExecModeCacheStatement} {
			compare(t, path, play(t, harness.StartEddy(t).Endpoint, path, mode))
			if t.Failed() {
				t.Fatalf("in mode %s", mode)
			}
		}
	})
}

func linesOf(t *testing.T, path string) []string {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(string(text), "\n")
}

func compare(t *testing.T, path string, got []string) {
	for i, want := range linesOf(t, path) {
		if got[i] != want {
			_, outcome, _ := strings.Cut(got[i], arrow)
			t.Errorf("%s:%d: %s\n\tgot %s", path, i+1, want, outcome)
		}
	}
}

// play returns a script's lines with the outcomes that a server gives.
func play(t *testing.T, server harness.Endpoint, path string, mode pgx.QueryExecMode) []string {
	admin := server.Connect(t)
	defer admin.Disconnect()
	admin.MustExec("CREATE DATABASE shop")
	server.Database = "shop"
	lines, conns := linesOf(t, path), map[string]*harness.Conn{}
	for i, line := range lines {
		if line == "" || strings.HasPrefix(line, "--") {
			continue
		}
		step, _, _ := strings.Cut(line, arrow)
		role, sql, _ := strings.Cut(step, ": ")
		if conns[role] == nil {
			conns[role] = server.As(role, "").Connect(t)
			defer conns[role].Disconnect()
		}
		lines[i] = step + arrow + outcome(t, conns[role], sql, mode)
	}
	return lines
}

func outcome(t *testing.T, conn *harness.Conn, sql string, mode pgx.QueryExecMode) string {
	var shown []string
	rows, err := conn.Query(t.Context(), sql, mode, pgx.QueryResultFormats{pgx.TextFormatCode})
	if err == nil {
		shown, err = pgx.CollectRows(rows, func(row pgx.CollectableRow) (string, error) {
			return strings.Join(harness.Cells(row.RawValues()), "|"), nil
		})
	}
	var result string
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		result = failure.Code + " " + failure.Message
		if failure.Detail != "" {
			result += " (" + strings.ReplaceAll(failure.Detail, "\n", "; ") + ")"
		}
	} else if err != nil {
		t.Fatalf("%s: %v", sql, err)
	} else {
		result = cmp.Or(strings.Join(shown, ", "), rows.CommandTag().String())
	}
	for _, notice := range conn.TakeNotices() {
		if err == nil && !strings.Contains(notice.Message, "for column") { // PostgreSQL repeats a REVOKE's warning for each
			result += " [" + notice.Severity + " " + notice.Code + " " + notice.Message + "]"
		}
	}
	return result
}
