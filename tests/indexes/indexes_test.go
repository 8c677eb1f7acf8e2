package indexes

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/vfs"

	"github.com/eddydb/eddy/planner/indexing"
	"github.com/eddydb/eddy/server"
	"github.com/eddydb/eddy/tests/harness"
)

const posts = `CREATE TABLE post (id int PRIMARY KEY, tags int[]);
	INSERT INTO post VALUES (1, '{2,1,1}'), (2, '{11}'), (3, '{}'), (4, NULL), (5, '{1,NULL}'), (6, '{3}');
	CREATE INDEX by_tags ON post USING digits (tags)`

func expectPlan(t *testing.T, conn *harness.Conn, statement, want string) {
	t.Helper()
	got := fmt.Sprint(conn.Rows("EXPLAIN " + statement))
	if !strings.Contains(got, want) {
		t.Errorf("%s: the plan lacks %q: %s", statement, want, got)
	}
}

func TestUniqueMethodsAreOrdered(t *testing.T) {
	for _, method := range indexing.Methods {
		if method.Unique && !method.Ordered {
			t.Errorf("%s is Unique and not Ordered", method.Name)
		}
	}
}

func TestASearchRechecksAndReturnsEachRowOnce(t *testing.T) {
	conn := harness.StartEddy(t).Connect(t)
	conn.MustExec(posts)
	for _, condition := range []string{"tags && '{2,1}'", "'{1,2}' && tags"} {
		query := "SELECT id FROM post WHERE " + condition
		expectPlan(t, conn, query, "Index Scan using by_tags on post (tags &&)")
		conn.ExpectRows(query, "1", "5")
	}
	conn.ExpectRows("SELECT id FROM post WHERE tags && NULL::int[]")
	conn.ExpectRows("SELECT id FROM post WHERE tags && '{1,3}' ORDER BY id DESC LIMIT 2", "6", "5")

	conn.MustExec("DROP INDEX by_tags; CREATE INDEX ON post USING overconfident (tags)")
	conn.ExpectRows("SELECT id FROM post WHERE tags && '{1}'", "1", "2", "5")
}

func TestASearchLargerThanMemory(t *testing.T) {
	conn := harness.StartEddy(t, harness.WithMemory(server.MinMemory)).Connect(t)
	conn.MustExec(`CREATE TABLE post (id int PRIMARY KEY, tags int[]); CREATE INDEX ON post USING digits (tags);
		INSERT INTO post SELECT n, ARRAY[1, 2, 3, 4] FROM generate_series(1, 3000) n`)
	// Each row is found 200 times: 600,000 keys.
	search := "SELECT id FROM post WHERE tags && '{" + strings.Repeat("1,2,3,4,", 50) + "0}'"
	expectPlan(t, conn, search, "Index Scan using post_tags_idx")
	numbered := "SELECT id, row_number() OVER () n FROM (" + search + ") s"
	conn.ExpectRows("SELECT count(*), count(*) FILTER (WHERE id = n) FROM ("+numbered+") w", "3000|3000")
}
func TestAnUnorderedIndexIsNotTakenForABTree(t *testing.T) {
	conn := harness.StartEddy(t).Connect(t)
	conn.MustExec(posts)
	conn.ExpectRows("SELECT id FROM post WHERE tags = '{}'", "3")
	conn.ExpectRows("SELECT id FROM post WHERE tags IS NULL", "4")
	conn.ExpectRows("SELECT id FROM post WHERE tags && '{1,2,3}' ORDER BY tags LIMIT 3", "5", "1", "6")
	conn.ExpectRows("SELECT min(tags), max(tags) FROM post WHERE tags && '{1,2,3}'", "{1,NULL}|{3}")

	conn.MustExec(`CREATE TABLE tag_set (tags int[] PRIMARY KEY); INSERT INTO tag_set SELECT tags FROM post WHERE tags IS NOT NULL;
		ALTER TABLE post ADD FOREIGN KEY (tags) REFERENCES tag_set`)
	conn.ExpectError("23503", "DELETE FROM tag_set WHERE tags = '{11}'")
}

func TestDDLAsksTheMethod(t *testing.T) {
	conn := harness.StartEddy(t).Connect(t)
	conn.MustExec(posts)
	conn.ExpectError("0A000", "CREATE UNIQUE INDEX ON post USING digits (tags)")
	conn.ExpectError("0A000", "CREATE INDEX ON post USING digits (tags, tags)")
	conn.ExpectError("0A000", "CREATE INDEX ON post USING digits (tags DESC)")
	conn.ExpectError("0A000", "CREATE INDEX ON post USING digits (tags) INCLUDE (id)")
	conn.ExpectError("42704", "CREATE INDEX ON post USING digits (id)")
	conn.ExpectError("42704", "CREATE INDEX ON post USING digits ((id + 1))")
	conn.ExpectError("42704", "CREATE INDEX ON post USING digits (tags array_ops)")
	conn.ExpectError("42704", "ALTER TABLE post ALTER tags TYPE text")

	conn.MustExec("CREATE TABLE twin (LIKE post INCLUDING INDEXES)")
	conn.ExpectRows("SELECT pg_get_indexdef('twin_tags_idx'::regclass)", "CREATE INDEX twin_tags_idx ON public.twin USING digits (tags)")
	conn.ExpectRows(`SELECT amname, amhandler, opcname FROM pg_class c JOIN pg_am a ON a.oid = relam JOIN pg_index ON indexrelid = c.oid
		JOIN pg_opclass o ON o.oid = indclass[0] AND opcmethod = a.oid WHERE relname = 'by_tags'`, "digits|digits_handler|digit_ops")
}

func TestSerializableSeesASearch(t *testing.T) {
	eddy := harness.StartEddy(t)
	reader := eddy.Connect(t)
	reader.MustExec(posts)
	reader.MustExec("BEGIN ISOLATION LEVEL SERIALIZABLE")
	reader.ExpectRows("SELECT id FROM post WHERE tags && '{7}'")
	reader.MustExec("INSERT INTO post VALUES (7, '{8}')")
	eddy.Connect(t).MustExec("INSERT INTO post VALUES (8, '{4,7}')")
	reader.ExpectError("40001", "COMMIT")
}

func randomWrite(random *rand.Rand) string {
	id := random.IntN(40)
	tags := fmt.Sprintf("'{%d,%d,%d}'", random.IntN(20), random.IntN(20), random.IntN(20))
	switch random.IntN(8) {
	case 0:
		return fmt.Sprintf("DELETE FROM post WHERE tags && %s AND id < %d", tags, id/2)
	case 1:
		return fmt.Sprintf("UPDATE post SET id = -id WHERE tags && %s", tags)
	case 2:
		return fmt.Sprintf("UPDATE post SET tags = tags[2:] WHERE tags && %s", tags)
	}
	return fmt.Sprintf(`DELETE FROM post WHERE id = -%[1]d;
		INSERT INTO post VALUES (%[1]d, %[2]s) ON CONFLICT (id) DO UPDATE SET tags = excluded.tags`, id, tags)
}

// follower holds the one-column result of a live query.
type follower struct {
	query, id string
	rows      []string
}

func (f *follower) catchUp(t *testing.T, conn *harness.Conn) {
	decode := func(text string) []string {
		var rows [][]string
		if err := json.Unmarshal([]byte(text), &rows); err != nil {
			t.Fatal(err)
		}
		return slices.Concat(rows...)
	}
	for _, diff := range conn.Rows("FETCH SUBSCRIPTION " + f.id) {
		if diff[2] != "diff" {
			f.rows = nil
		}
		for _, row := range decode(diff[4]) {
			i := slices.Index(f.rows, row)
			f.rows = slices.Delete(f.rows, i, i+1)
		}
		f.rows = append(f.rows, decode(diff[3])...)
	}
	slices.Sort(f.rows)
}

func sortedRows(conn *harness.Conn, query string) []string {
	return slices.Sorted(slices.Values(slices.Concat(conn.Rows(query)...)))
}

func TestQueriesAndLiveQueriesAgreeWithScans(t *testing.T) {
	files := vfs.NewMem()
	eddy := harness.StartEddy(t, harness.WithFS(files))
	conn := eddy.Connect(t)
	conn.MustExec(posts + "; CREATE INDEX by_rest ON post USING digits ((tags[2:])) WHERE id > 0")
	scanning := eddy.Connect(t)
	scanning.MustExec("SET eddy.indexes = off")
	followers := []*follower{
		{query: "SELECT id FROM post WHERE tags && '{1,12,5}'"},
		{query: "SELECT id FROM post WHERE tags && '{9,1,12,5}' LIMIT 3"},
		{query: "SELECT id FROM post WHERE tags[2:] && '{3,4}' AND id > 0"},
		{query: "SELECT (SELECT count(*) FROM post b WHERE b.tags && a.tags) FROM post a WHERE a.id < 5"},
		{query: "SELECT count(*) FROM post WHERE tags && '{6,7}' GROUP BY ROLLUP (id % 2)"}, // which is re-evaluated
	}
	for _, f := range followers {
		expectPlan(t, conn, "SUBSCRIBE "+f.query, "Index Scan using by_")
		f.id = conn.Value("SUBSCRIBE (format = text) " + f.query)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for commit := range 200 {
		write := randomWrite(random)
		if commit == 100 {
			write = "REINDEX TABLE post"
		}
		conn.MustExec(write)
		for _, f := range followers {
			f.catchUp(t, conn)
			want := sortedRows(scanning, f.query)
			got := sortedRows(conn, f.query)
			if !slices.Equal(got, want) || !slices.Equal(f.rows, want) {
				t.Fatalf("after %s\n%s\ngives %v and its subscription %v, want %v", write, f.query, got, f.rows, want)
			}
		}
	}
	want := sortedRows(scanning, followers[0].query)

	eddy.Stop()
	config := server.Config{DataDir: "data", FS: files, Memory: server.MinMemory, Logger: slog.New(slog.DiscardHandler)}
	if _, err := server.Check(config, func(_, _ int64) {}); err != nil {
		t.Error(err)
	}
	eddy.Restart()
	if got := sortedRows(eddy.Connect(t), followers[0].query); !slices.Equal(got, want) {
		t.Errorf("after a restart: got %v, want %v", got, want)
	}
}
