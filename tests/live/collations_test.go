package live_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/eddydb/eddy/tests/harness"
)

// wordTables have a column in each kind of collation, and indexes that agree and disagree with them.
const wordTables = `CREATE COLLATION ci (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
	CREATE TABLE p (id int PRIMARY KEY, raw text, sv text COLLATE "sv-x-icu", loose varchar COLLATE ci);
	CREATE INDEX ON p (sv); CREATE INDEX ON p (loose DESC); CREATE INDEX ON p (raw COLLATE ci); CREATE INDEX ON p (sv text_pattern_ops);
	CREATE TABLE q (id int UNIQUE, raw text, sv text COLLATE "sv-x-icu", loose varchar COLLATE ci PRIMARY KEY);
	CREATE INDEX ON q (raw); CREATE INDEX ON q (loose COLLATE "C")`

// collatedQueries have only integer columns, and an order without ties. Each x and y becomes a column of that alias,
// with or without a COLLATE, each ? a comparison and each ¤ a word.
var collatedQueries = []string{
	"SELECT id FROM {t} x WHERE {x} ? ¤ ORDER BY {x}, id",
	"SELECT id FROM {t} x WHERE {x} ? ¤ AND {x} ? ¤ ORDER BY {x} DESC, id LIMIT 3",
	"SELECT id FROM {t} x WHERE {x} = ¤ OR {x} IN (¤, ¤) ORDER BY id",
	"SELECT id FROM {t} x WHERE x.sv LIKE 'a%' AND {x} IS DISTINCT FROM ¤ ORDER BY id",
	"SELECT x.id, y.id FROM {t} x LEFT JOIN {t} y ON {x} = {y} ORDER BY {x}, 1, 2 LIMIT 5",
	"SELECT x.id, y.id FROM {t} x JOIN {t} y ON {x} = {y} AND {x} = ¤ ORDER BY 1, 2",
	"SELECT id FROM {t} x WHERE {x} IN (SELECT {y} FROM {t} y WHERE id < 4) ORDER BY id",
	"SELECT id FROM {t} x WHERE {x} NOT IN (SELECT {y} FROM {t} y WHERE id < 3) ORDER BY id",
	"SELECT id FROM {t} x WHERE {x} ? ANY (SELECT {y} FROM {t} y WHERE id > 5) ORDER BY id",
	"SELECT id, (SELECT count(*) FROM {t} y WHERE {y} ? {x}) FROM {t} x ORDER BY id",
	"SELECT min(id), count(DISTINCT {x}) FROM {t} x GROUP BY {x} ORDER BY 1",
	"SELECT n FROM (SELECT {x} AS w, count(*) n FROM {t} x GROUP BY 1) s WHERE w ? ¤ ORDER BY w LIMIT 3",
	"SELECT id FROM {t} x WHERE id < 5 AND (SELECT max({y}) ? ¤ FROM {t} y) ORDER BY id",
	"SELECT id, n FROM (SELECT *, rank() OVER (PARTITION BY {x} ORDER BY {x}) n FROM {t} x) x WHERE {x} = ¤ ORDER BY id",
	"SELECT DISTINCT ON (w) id FROM (SELECT id, {x} AS w FROM {t} x) s ORDER BY w, id",
	"SELECT count(*) FROM (SELECT {x} FROM {t} x INTERSECT ALL SELECT {y} FROM {t} y) s",
}

func randomWord(random *rand.Rand) string {
	return "'" + pick(random, "a", "A", "ab", "aB", "ä", "Ä", "b", "B", "z", "_a") + "'"
}

func collatedQuery(random *rand.Rand, template string) string {
	column := func(alias string) string {
		return alias + pick(random, ".raw", ".sv", ".loose") + pick(random, "", "", "", " COLLATE ci", ` COLLATE "C"`)
	}
	for _, part := range []struct {
		placeholder string
		fill        func() string
	}{
		{"{t}", func() string { return pick(random, "p", "q") }},
		{"{x}", func() string { return column("x") }},
		{"{y}", func() string { return column("y") }},
		{"?", func() string { return pick(random, "=", "=", "<", ">=", "<>") }},
		{constant, func() string { return randomWord(random) }},
	} {
		for strings.Contains(template, part.placeholder) {
			template = strings.Replace(template, part.placeholder, part.fill(), 1)
		}
	}
	return template
}

func randomWordWrite(random *rand.Rand) string {
	table, id := pick(random, "p", "q"), random.IntN(9)
	switch random.IntN(5) {
	case 0:
		return fmt.Sprintf("DELETE FROM %s WHERE id = %d", table, id)
	case 1:
		return fmt.Sprintf("UPDATE %s SET %s = %s WHERE id = %d", table, pick(random, "raw", "sv", "loose"), randomWord(random), id)
	}
	return fmt.Sprintf("INSERT INTO %s VALUES (%d, %s, %s, %s)", table, id, randomWord(random), randomWord(random), randomWord(random))
}

func TestCollatedQueriesAgreeWithThePlainestPlan(t *testing.T) {
	eachSeed(t, *commits/150, func(t *testing.T, random *rand.Rand) {
		f, r := start(t, wordTables, failOnFallback(t)), newReplica(t)
		plain := f.connect()
		plain.MustExec("SET eddy.rewrites = off; SET eddy.indexes = off")
		subscribed := map[int64]string{}
		for _, template := range slices.Repeat(collatedQueries, 3) {
			query := collatedQuery(random, template)
			id, err := f.TryRows("SUBSCRIBE (group = 'g', positions) " + query)
			if err == nil {
				subscribed[number(t, id[0][0])] = query
			} else if code := harness.SQLState(err); code != "42P21" && code != "42P22" { // which mean that it mixes collations
				t.Fatalf("%s: %v", query, err)
			}
		}
		for step := range 60 {
			if _, err := f.Try(randomWordWrite(random)); err != nil && !breaksKey(err) {
				t.Fatal(err)
			}
			r.apply(f.fetch("GROUP 'g' AS POSITIONS"))
			for id, query := range subscribed {
				if step%6 != int(id)%6 {
					continue
				}
				f.expectInOrder(r.rows[id], query)
				got, want := f.Rows(query), plain.Rows(query)
				if !slices.EqualFunc(got, want, slices.Equal) {
					t.Fatalf("%s:\n got %v\nwant %v", query, got, want)
				}
			}
		}
	})
}

func TestSubscriptionFollowsItsCollation(t *testing.T) {
	f := start(t, wordTables+"; INSERT INTO p (id, raw) VALUES (1, 'a')")
	f.MustExec("SUBSCRIBE SELECT id FROM p WHERE raw COLLATE ci = 'A'")
	f.MustExec(`ALTER COLLATION ci RENAME TO folded; CREATE COLLATION ci FROM "C"; INSERT INTO p (id, raw) VALUES (2, 'A')`)
	f.restart()
	f.expect("1", "1 snapshot +[1] +[2]")
}
