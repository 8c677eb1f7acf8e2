//go:build full

package sql

import (
	"testing"

	"github.com/cockroachdb/datadriven"

	"github.com/eddydb/eddy/tests/harness"
)

// TestRecordings checks the scripts against PostgreSQL or, with -rewrite, records them from it.
func TestRecordings(t *testing.T) {
	datadriven.Walk(t, recordedScripts, func(t *testing.T, path string) {
		s := newScript(t, func() harness.Endpoint { return harness.StartPostgres(t) })
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			outputs := s.run(t, d)
			want := d.Expected
			if d.Rewrite {
				want = outputs["simple"]
			}
			for _, mismatch := range describeMismatches(d, want, outputs) {
				t.Error(mismatch)
			}
			return want
		})
	})
}

// A mistyped statement in the list would prove nothing about the feature that it stands for.
func TestUnsupportedIsValidSQL(t *testing.T) {
	const notInsideTransaction = "25001"
	conn := harness.StartPostgres(t).Connect(t)
	forEachUnsupported(t, conn, func(sql string) {
		conn.MustExec("BEGIN")
		if _, err := conn.Try(sql); err != nil && harness.SQLState(err) != notInsideTransaction {
			t.Errorf("%s: %v", sql, err)
		}
		conn.MustExec("ROLLBACK")
	})
}
