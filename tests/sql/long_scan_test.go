package sql

import (
	"testing"

	"github.com/eddydb/eddy/tests/harness"
)

// A long scan is shared among goroutines. A subquery in its filter keeps it to one.
func TestLongScans(t *testing.T) {
	conn := harness.StartEddy(t).Connect(t)
	conn.MustExec(`CREATE TABLE dense (id int PRIMARY KEY, v text); CREATE TABLE skewed (v text PRIMARY KEY, id int);
		CREATE TABLE keyless (id int, v text);
		INSERT INTO dense SELECT n, repeat('a', n % 5) || n FROM generate_series(1, 40000) n;
		INSERT INTO skewed SELECT v, id FROM dense; INSERT INTO keyless TABLE dense`)
	conn.MustExec(`BEGIN; DELETE FROM dense WHERE id % 7 = 0; UPDATE skewed SET id = -id WHERE id % 3 = 0;
		INSERT INTO keyless VALUES (0, 'own')`)
	for _, table := range []string{"dense", "skewed", "keyless"} {
		for _, filter := range []string{
			"true", "id % 10 < 3", "id > 100 AND v LIKE '%7'", "now() - id * interval '1 s' < now() - interval '9 h'",
		} {
			query := "SELECT count(*), md5(string_agg(id || v, ',')) FROM " + table + " WHERE " + filter
			conn.ExpectRows(query+" AND id IS NOT NULL",
				conn.Value("SELECT count || '|' || md5 FROM ("+query+" AND (SELECT id) IS NOT NULL) s"))
		}
	}
	conn.ExpectRows("SELECT count(*) FROM dense", "34286")
	conn.ExpectRows("SELECT id FROM dense WHERE 1 / (id - 30001) = 0 AND id + 0 > 29997 LIMIT 2", "29998", "29999")
	conn.MustExec("DECLARE suspended CURSOR FOR SELECT id FROM keyless; MOVE 20000 suspended")
	conn.ExpectRows("FETCH suspended", "20001")
	conn.ExpectError("22012", "SELECT count(*) FROM dense WHERE 1 / (id - 30001) = 0")
}

// Under statement_timeout, each statement's context ends with it, while its cursor's work goes on.
func TestCursorsOutliveTheirStatements(t *testing.T) {
	conn := harness.StartEddy(t).Connect(t)
	conn.MustExec("CREATE TABLE long AS SELECT generate_series(1, 60000) n; SET statement_timeout = '1min'; BEGIN")
	for query, want := range map[string]string{
		"SELECT n FROM long": "55001",
		"SELECT * FROM regexp_matches(repeat('ab', 60000), 'a', 'g')": "{a}",
		"SELECT regexp_split_to_table(repeat('ab', 60000), 'a')":      "b",
	} {
		for _, statement := range []string{"DECLARE c CURSOR FOR " + query, "MOVE 9000 c", "MOVE 46000 c"} {
			conn.MustExec(statement)
		}
		conn.ExpectRows("FETCH c", want)
		conn.MustExec("CLOSE c")
	}
	conn.MustExec("DECLARE c CURSOR FOR SELECT pg_sleep(3600)")
	conn.MustExec("SET statement_timeout = '10ms'")
	conn.ExpectError("57014", "FETCH c")
}
