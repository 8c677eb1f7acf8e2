package sql

import (
	"testing"

	"github.com/eddydb/eddy/tests/harness"
)

func TestAMisspeltColumnGetsAHint(t *testing.T) {
	harness.OnEachServer(t, func(t *testing.T, server harness.Endpoint) {
		conn := server.Connect(t)
		conn.MustExec(`CREATE TABLE a (id int, total int, "createdAt" date); CREATE TABLE b (id int, totals int)`)
		for sql, want := range map[string]string{
			"SELECT createdAt FROM a":            `Perhaps you meant to reference the column "a.createdAt".`,
			"SELECT (SELECT totl FROM b) FROM a": `Perhaps you meant to reference the column "a.total".`,
			"SELECT totalx FROM a, b":            `Perhaps you meant to reference the column "a.total" or the column "b.totals".`,
			"SELECT x.totals FROM a x":           `Perhaps you meant to reference the column "x.total".`,
			`SELECT b."createdAt" FROM a, b`:     `Perhaps you meant to reference the column "a.createdAt".`,
			"SELECT colour FROM a":               "",
			"SELECT idx FROM a, b, b c":          "",
		} {
			if got := conn.ExpectError("42703", sql).Hint; got != want {
				t.Errorf("%s: got the hint %q, want %q", sql, got, want)
			}
		}
	})
}
