package indexes

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/eddydb/eddy/server"
	"github.com/eddydb/eddy/tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

const posts = `CREATE TABLE post (id int PRIMARY KEY, author int, tags int[], words tsvector);
	INSERT INTO post (id, tags) VALUES (1, '{2,1,1}'), (2, '{11}'), (3, '{}'), (4, NULL), (5, '{1,NULL}'), (6, '{3}');
	CREATE INDEX by_tags ON post USING gin (tags);
	CREATE INDEX by_words ON post USING gin (words);
	CREATE INDEX by_author ON post (author)`

func expectPlan(t *testing.T, conn *harness.Conn, statement, want string) {
	t.Helper()
	got := fmt.Sprint(conn.Rows("EXPLAIN " + statement))
	if !strings.Contains(got, want) {
		t.Errorf("%s: the plan lacks %q: %s", statement, want, got)
	}
}

func TestIndexesAreCombined(t *testing.T) {
	conn := harness.StartEddy(t).Connect(t)
	conn.MustExec(posts)
	for condition, want := range map[string]string{
		"'{1}' <@ tags":                     "Index Scan using by_tags on post (tags @>)",
		"tags && '{1}' AND author = 1":      "using by_tags, by_author on post (tags &&, author =)",
		"tags && '{1}' OR words @@ 'a'":     "using by_tags, by_words on post ((tags && or words @@))",
		"tags && '{1}' OR author + 1 = 2":   "Seq Scan",
		"tags && '{1}' AND id = 1":          "using post_pkey",
		"words @@ ANY ('{a,b}'::tsquery[])": "using by_words",
		"tags && '{1}' ORDER BY id LIMIT 1": "Limit] [  Index Scan using by_tags",
		"tags && '{1}' ORDER BY id DESC":    "Sort",
	} {
		expectPlan(t, conn, "SELECT FROM post WHERE "+condition, want)
	}
}

func TestAnInvertedIndexIsNotTakenForABTree(t *testing.T) {
	conn := harness.StartEddy(t).Connect(t)
	conn.MustExec(posts)
	conn.ExpectRows("SELECT id FROM post WHERE tags IS NULL", "4")
	conn.ExpectRows("SELECT id FROM post WHERE tags && '{1,2,3}' ORDER BY tags LIMIT 3", "5", "1", "6")
	conn.ExpectRows("SELECT min(tags), max(tags) FROM post WHERE tags && '{1,2,3}'", "{1,NULL}|{3}")

	conn.MustExec(`CREATE TABLE tag_set (tags int[] PRIMARY KEY); INSERT INTO tag_set SELECT tags FROM post WHERE tags IS NOT NULL;
		ALTER TABLE post ADD FOREIGN KEY (tags) REFERENCES tag_set`)
	conn.ExpectError("23503", "DELETE FROM tag_set WHERE tags = '{11}'")
}

// An expression that cannot be evaluated again shows whether a search rechecks its rows.
func TestAnExactSearchIsNotRechecked(t *testing.T) {
	conn := harness.StartEddy(t).Connect(t)
	conn.MustExec(`CREATE FUNCTION words(body text) RETURNS tsvector IMMUTABLE LANGUAGE plpgsql AS $$
		BEGIN
			ASSERT current_setting('application_name') <> 'searching';
			RETURN body::tsvector;
		END $$;
		CREATE TABLE note (body text); INSERT INTO note VALUES ('a:1 b:2'), ('a:1 c:2'); CREATE INDEX ON note USING gin (words(body));
		SET application_name = searching`)
	conn.ExpectRows("SELECT body FROM note WHERE words(body) @@ 'a & (b | d:*)'", "a:1 b:2")
	conn.ExpectError("P0004", "SELECT body FROM note WHERE words(body) @@ 'a <-> b'")
}

func TestASearchLargerThanMemory(t *testing.T) {
	conn := harness.StartEddy(t, harness.WithMemory(server.MinMemory)).Connect(t)
	conn.MustExec(`CREATE TABLE post (id int PRIMARY KEY, tags int[]); CREATE INDEX ON post USING gin (tags); BEGIN;
		INSERT INTO post SELECT n, ARRAY(SELECT generate_series(1, 40)) FROM generate_series(1, 3000) n;
		DELETE FROM post WHERE id > 2990`)
	// Each row is found 200 times, among writes that have moved to disk.
	search := "SELECT id FROM post WHERE tags && '{" + strings.Repeat("1,2,3,4,", 50) + "0}'"
	expectPlan(t, conn, search, "Index Scan using post_tags_idx")
	numbered := "SELECT id, row_number() OVER () n FROM (" + search + ") s"
	conn.ExpectRows("SELECT count(*), count(*) FILTER (WHERE id = n) FROM ("+numbered+") w", "2990|2990")
}

func TestABuiltIndexFollowsChanges(t *testing.T) {
	conn := harness.StartEddy(t, harness.WithMemory(server.MinMemory)).Connect(t)
	conn.MustExec(`CREATE TABLE note (id text PRIMARY KEY, n int, words tsvector);
		INSERT INTO note SELECT md5(n::text), n, format('all a%s b%s c%s', n % 2, n % 7, n)::tsvector FROM generate_series(1, 6000) n;
		CREATE INDEX ON note USING gin (words)`)
	for _, change := range []string{
		"BEGIN; DELETE FROM note WHERE n % 5 = 0",
		"UPDATE note SET words = 'a0 b3' WHERE n % 3 = 0; COMMIT",
		"UPDATE note SET words = 'all a1' WHERE n % 6 = 0",
		"DELETE FROM note WHERE n % 12 = 0",
		"ALTER TABLE note ALTER id TYPE text USING reverse(id)", // so that the build meets rows out of order
	} {
		conn.MustExec(change)
		for _, search := range []string{"all", "a0 & b3", "a1 | b2", "all & c12:*", "a:* & c4999"} {
			query := "SELECT sum(n) FROM note WHERE words @@ '" + search + "'"
			got, want := sortedRows(conn, query), scannedRows(conn, query)
			if !slices.Equal(got, want) {
				t.Errorf("after %s, %s gives %v, want %v", change, search, got, want)
			}
		}
	}
}

func TestATransactionSearchesItsOwnEntries(t *testing.T) {
	conn := harness.StartEddy(t).Connect(t)
	conn.MustExec(posts + `; CREATE FUNCTION earlier() RETURNS trigger LANGUAGE plpgsql AS $$
		BEGIN
			NEW.author := (SELECT count(*) FROM post WHERE tags @> '{7}');
			RETURN NEW;
		END $$;
		CREATE TRIGGER earlier BEFORE INSERT ON post FOR EACH ROW EXECUTE FUNCTION earlier()`)
	const search = "SELECT count(*) FROM post WHERE tags @> '{7}'"
	conn.MustExec("BEGIN")
	conn.ExpectRows("INSERT INTO post SELECT n, 0, '{7}' FROM generate_series(10, 12) n RETURNING author", "0", "1", "2")
	conn.MustExec("SAVEPOINT s; INSERT INTO post VALUES (13, 0, '{7}'); ROLLBACK TO s")
	conn.ExpectRows(search, "3")
	conn.MustExec("INSERT INTO post VALUES (13, 0, '{7}'); TRUNCATE post; INSERT INTO post VALUES (14, 0, '{7}'); COMMIT")
	conn.ExpectRows(search, "1")
}

func TestSerializableSeesASearch(t *testing.T) {
	eddy := harness.StartEddy(t)
	reader, writer := eddy.Connect(t), eddy.Connect(t)
	reader.MustExec(posts)
	for i, test := range []struct{ condition, write, code string }{
		{"tags @> '{7,4}'", "INSERT INTO post VALUES (20, 0, '{4,7}')", "40001"},
		{"tags @> '{1}'", "DELETE FROM post WHERE id = 5", "40001"},
		{"words @@ 'ab:*'", "UPDATE post SET words = 'abc' WHERE id = 1", "40001"},
		{"tags @> '{30}'", "INSERT INTO post VALUES (21, 0, '{31}')", ""},
	} {
		reader.MustExec("BEGIN ISOLATION LEVEL SERIALIZABLE; SELECT count(*) FROM post WHERE " + test.condition)
		reader.MustExec("INSERT INTO post VALUES ($1)", 100+i)
		writer.MustExec(test.write)
		if _, err := reader.Try("COMMIT"); harness.SQLState(err) != test.code {
			t.Errorf("%s, then %s: got %v, want %q", test.condition, test.write, err, test.code)
		}
	}
}
