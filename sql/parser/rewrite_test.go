package parser

import (
	"strings"
	"testing"
)

func TestEquivalentSpellings(t *testing.T) {
	for written, meant := range map[string]string{
		"SELECT now() - interval 30 day":                      "SELECT now() - interval '30 day'",
		"SELECT INTERVAL /**/ 1.5 HOURS, interval 2 week w":   "SELECT interval '1.5 hours', interval '2 week' w",
		"SELECT now() - interval $1 minutes":                  "SELECT now() - ($1 * interval '1 minute')",
		"CREATE TABLE t (a interval DEFAULT interval 1 year)": "CREATE TABLE t (a interval DEFAULT interval '1 year')",
		"SELECT 'interval 1 day' -- interval 1 day":           "SELECT $$interval 1 day$$",
		"SELECT a NOT /**/ IN (1) ORDER BY a NULLS --\nLAST":  "SELECT a NOT IN (1) ORDER BY a NULLS LAST",
		"SELECT 'a' -- it's\n 'b'":                            "SELECT 'ab'",
	} {
		if !sameMeaning(standardTree(t, written), standardTree(t, meant)) {
			t.Errorf("%q does not parse as %q", written, meant)
		}
	}
}

func TestLocationsAfterAnUnquotedInterval(t *testing.T) {
	const sql = "SELECT interval 1 day, interval $1 day, marker"
	last := standardTree(t, sql).GetSelectStmt().GetTargetList()[2].GetResTarget()
	got := int(last.GetVal().GetColumnRef().GetLocation())
	want := strings.Index(sql, "marker")
	if got != want {
		t.Errorf("got location %d, want %d", got, want)
	}
}

func TestMalformedUnquotedIntervals(t *testing.T) {
	checkErrors(t, map[string]string{
		"SELECT interval 1 fortnight": `42601@17 syntax error at or near "1"`,
		"SELECT t.interval 1 day":     `42601@19 syntax error at or near "1"`,
	})
}
