package live_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

const playerTable = `CREATE TYPE tier AS ENUM ('wood', 'iron', 'gold');
	CREATE TABLE player (id int PRIMARY KEY, score bigint, tier tier, played interval, name text, team int)`

// orderedQueries have only integer columns, and rows that tie are the same.
var orderedQueries = []string{
	"SELECT id, score FROM player ORDER BY score DESC, id LIMIT 3",
	"SELECT * FROM (SELECT id, score FROM player ORDER BY score DESC, id LIMIT 4) best ORDER BY id DESC",
	"SELECT id FROM player ORDER BY score, id",
	"SELECT id FROM player ORDER BY score DESC NULLS LAST, id LIMIT 4 OFFSET 2",
	"SELECT id FROM player ORDER BY tier NULLS FIRST, id DESC",
	"SELECT id FROM player ORDER BY played, id OFFSET 3",
	"SELECT id FROM player ORDER BY lower(name) DESC, 1",
	"SELECT team FROM player ORDER BY score, id",
	"SELECT team FROM player GROUP BY team ORDER BY sum(score) DESC, team",
	"SELECT DISTINCT ON (team) team, id FROM player ORDER BY team DESC, score, id",
	"SELECT id, rank() OVER (ORDER BY score) FROM player ORDER BY 2, 1 LIMIT 5",
	"SELECT a.id, b.id FROM player a JOIN player b ON b.id = a.team ORDER BY b.played, a.id",
	"SELECT id FROM player UNION SELECT team FROM player ORDER BY 1 DESC",
	"SELECT id FROM player WHERE now() IS NOT NULL ORDER BY tier, played DESC, id",
	"SELECT team, count(*) FROM player GROUP BY ROLLUP (team) ORDER BY 2, 1",
}

func randomPlayerWrite(random *rand.Rand) string {
	id := random.IntN(12)
	if random.IntN(5) == 0 {
		return fmt.Sprintf("DELETE FROM player WHERE id BETWEEN %d AND %d", id, id+random.IntN(3))
	}
	return fmt.Sprintf(`INSERT INTO player VALUES (%d, %s, %s, %s, %s, %d) ON CONFLICT (id) DO UPDATE SET %[7]s = excluded.%[7]s`, id,
		pick(random, "NULL", "-1", "5", "9007199254740992", "9007199254740993"), pick(random, "NULL", "'wood'", "'iron'", "'gold'"),
		pick(random, "NULL", "'1 day'", "'25 hours'", "'90 minutes'"), pick(random, "'ann'", "'Bob'", "'cy'"), random.IntN(4),
		pick(random, "score", "tier", "played", "name", "team"))
}

func (f *fixture) expectInOrder(rows []string, query string) {
	f.t.Helper()
	var want []string
	for _, row := range f.Rows(query) {
		want = append(want, strings.ToLower("["+strings.Join(row, ",")+"]"))
	}
	if !slices.Equal(rows, want) {
		f.t.Fatalf("%s:\n holds %v\n fresh %v", query, rows, want)
	}
}

func TestPositionsKeepTheOrderOfTheQuery(t *testing.T) {
	eachSeed(t, 1, func(t *testing.T, random *rand.Rand) {
		f, r := start(t, playerTable, failOnFallback(t)), newReplica(t)
		for _, query := range orderedQueries {
			f.MustExec("SUBSCRIBE (group = 'g', positions = on) " + query)
		}
		for step := range 80 {
			f.MustExec(randomPlayerWrite(random) + "; " + randomPlayerWrite(random))
			if step == 40 {
				f.restart()
			}
			r.apply(f.fetch("GROUP 'g' AS POSITIONS"))
			for i, query := range orderedQueries {
				f.expectInOrder(r.rows[int64(i+1)], query)
			}
		}
	})
}

func TestMergedDiffsKeepPositions(t *testing.T) {
	const order = " FROM player ORDER BY score DESC, id"
	random := rand.New(rand.NewPCG(1, 0))
	f, r := start(t, playerTable), newReplica(t)
	f.MustExec("INSERT INTO player (id, score) SELECT n, n FROM generate_series(1, 8) n")
	f.MustExec("SUBSCRIBE (positions = on) SELECT id, repeat('x', CASE id WHEN 99 THEN 4 << 20 ELSE 0 END)" + order)
	for range 2 { // which fills the queue
		f.MustExec("INSERT INTO player (id) VALUES (99)")
		f.MustExec("DELETE FROM player WHERE id = 99")
	}
	for range 50 {
		f.MustExec(randomPlayerWrite(random))
	}
	diffs := f.fetch("1")
	if len(diffs) != 5 {
		t.Fatalf("got %d diffs, want a snapshot, three diffs and one that is merged", len(diffs))
	}
	r.apply(diffs)
	for i, row := range r.rows[1] {
		r.rows[1][i] = strings.Replace(row, `,""`, "", 1)
	}
	f.expectInOrder(r.rows[1], "SELECT id"+order)
}

func TestFormsOfPositions(t *testing.T) {
	const query = "SELECT id FROM item ORDER BY n"
	f := start(t, "CREATE TABLE item (id int PRIMARY KEY, n int); INSERT INTO item VALUES (1, 10), (2, 20), (3, 30)")
	f.MustExec("SUBSCRIBE (positions = on) " + query + "; SUBSCRIBE (positions = on) " + query + "; SUBSCRIBE " + query)
	f.MustExec("UPDATE item SET n = 25 WHERE id = 2") // which moves nothing
	f.MustExec("UPDATE item SET n = 0 WHERE id = 3")
	f.MustExec("DELETE FROM item WHERE id < 3")
	withoutSeq := func(sql string, seq int) (lines []string) {
		for _, row := range f.Rows(sql) {
			lines = append(lines, strings.Join(row[seq+1:], "|"))
		}
		return lines
	}
	expect := func(got []string, want ...string) {
		t.Helper()
		if !slices.Equal(got, want) {
			t.Errorf("\n got %q\nwant %q", got, want)
		}
	}
	expect(withoutSeq("FETCH SUBSCRIPTION 1", 1), "snapshot|[[1],[2],[3]]|[]|[0,1,2]|[]", "diff|[[3]]|[[3]]|[0]|[2]",
		"diff|[]|[[1],[2]]|[]|[1,2]")
	expect(withoutSeq("FETCH SUBSCRIPTION 2 AS ROWS", 0),
		"reset|NULL|NULL", "add|0|1", "add|1|2", "add|2|3", "remove|2|3", "add|0|3", "remove|1|1", "remove|1|2")
	f.ExpectError("42809", "FETCH SUBSCRIPTION 3 AS POSITIONS")
	expect(withoutSeq("FETCH SUBSCRIPTION 3", 1), "snapshot|[[1],[2],[3]]|[]", "diff|[]|[[1],[2]]")
	f.ExpectError("42601", "SUBSCRIBE (positions = on) TO item")
}
