package sql

import (
	"regexp"
	"strings"
	"testing"

	"github.com/eddydb/eddy/tests/harness"
)

func TestOnlyThePartitionsThatMayHaveARowAreRead(t *testing.T) {
	conn := harness.StartEddy(t).Connect(t)
	conn.MustExec(`CREATE TABLE p (a int, b int, c text) PARTITION BY RANGE (a, b);
		CREATE TABLE low PARTITION OF p FOR VALUES FROM (MINVALUE, MINVALUE) TO (1, 5);
		CREATE TABLE middle PARTITION OF p FOR VALUES FROM (1, 5) TO (3, MINVALUE);
		CREATE TABLE high PARTITION OF p FOR VALUES FROM (3, MINVALUE) TO (MAXVALUE, MAXVALUE) PARTITION BY LIST (lower(c));
		CREATE TABLE x PARTITION OF high FOR VALUES IN ('x', NULL); CREATE TABLE rest PARTITION OF high DEFAULT`)
	ran := regexp.MustCompile(`Scan on (\w+) \(actual`)
	for condition, want := range map[string]string{
		"a = 1":                               "low middle",
		"a = 1 AND b = 5":                     "middle",
		"a = 1 AND b < 5":                     "low",
		"a = 1 AND b <= 5":                    "low middle",
		"a > 1 AND a < 3":                     "middle",
		"a IN (0, 2)":                         "low middle",
		"a = ANY ('{}')":                      "",
		"a = (SELECT 2)":                      "middle",
		"a = 0 OR a = 9 AND lower(c) IS NULL": "low x rest",
		"a >= 3 AND lower(c) = 'y'":           "rest",
		"a >= 3 AND lower(c) IS NULL":         "x",
		"b = 1":                               "low middle x rest",
	} {
		var read []string
		for _, line := range conn.Rows("EXPLAIN ANALYZE SELECT * FROM p WHERE " + condition) {
			if match := ran.FindStringSubmatch(line[0]); match != nil {
				read = append(read, match[1])
			}
		}
		if got := strings.Join(read, " "); got != want {
			t.Errorf("%s reads %q, want %q", condition, got, want)
		}
	}
}
