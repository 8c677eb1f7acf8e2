package sql

import (
	"testing"

	"github.com/eddydb/eddy/tests/harness"
)

func TestIndexesFollowTheirSearchConfiguration(t *testing.T) {
	conn := harness.StartEddy(t).Connect(t)
	conn.MustExec(`
		CREATE TEXT SEARCH CONFIGURATION mine (COPY = simple);
		CREATE TABLE notes (body text, language regconfig DEFAULT 'mine') PARTITION BY LIST (body);
		CREATE TABLE all_notes PARTITION OF notes DEFAULT;
		CREATE INDEX ON notes USING gin (to_tsvector('mine', body));
		CREATE INDEX ON notes USING gin (to_tsvector(language, body));
		INSERT INTO notes VALUES ('rats')`)
	conn.MustExec("ALTER TEXT SEARCH CONFIGURATION mine ALTER MAPPING REPLACE simple WITH english_stem")
	for _, configuration := range []string{"'mine'", "language"} {
		search := "SELECT body FROM notes WHERE to_tsvector(" + configuration + ", body) @@ "
		conn.ExpectRows(search+"'rat'", "rats")
		conn.ExpectRows(search + "'rats'")
	}
}

func TestTrigramsOfCitextServeTheOperatorsOfText(t *testing.T) {
	conn := harness.StartEddy(t).Connect(t)
	conn.MustExec(`
		CREATE EXTENSION citext;
		CREATE EXTENSION pg_trgm;
		CREATE TABLE people (name citext);
		CREATE INDEX by_name ON people USING gin (name gin_trgm_ops)`)
	conn.ExpectRows("EXPLAIN SELECT * FROM people WHERE name % 'ann'", "Index Scan using by_name on people (name %)")
	conn.ExpectRows("EXPLAIN SELECT * FROM people WHERE name::text ILIKE '%ann%'", "Index Scan using by_name on people (name ~~*)")
}
