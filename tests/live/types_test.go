package live_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// typedQueries show no value that stands for several equal ones, as SQL leaves open which.
var typedQueries = []string{
	"SELECT * FROM t WHERE k = ¤",
	"SELECT * FROM t WHERE v = $1",
	"SELECT * FROM t WHERE v IN (¤, ¤, NULL)",
	"SELECT * FROM t WHERE k > $1",
	"SELECT * FROM t WHERE v BETWEEN ¤ AND ¤",
	"SELECT * FROM t WHERE k = ¤ OR v = $1",
	"SELECT * FROM t WHERE lower(v::text) = lower(¤::text)",
	"SELECT * FROM u WHERE k <= ¤ AND id = 1",
	"SELECT * FROM t JOIN u ON u.k = t.k",
	"SELECT * FROM t LEFT JOIN u ON u.v = t.v WHERE t.id < 4",
	"SELECT * FROM t FULL JOIN u ON u.v = t.k",
	"SELECT t.id, u.id FROM t JOIN u ON u.k < t.v WHERE t.id = 2",
	"SELECT id, (SELECT string_agg(u.k::text || t.v::text, ',' ORDER BY u.id, u.k) FROM u WHERE u.v = t.v) FROM t ORDER BY k, id LIMIT 3",
	"SELECT id FROM t WHERE v NOT IN (SELECT k FROM u) OR k > ALL (SELECT k FROM u)",
	"SELECT id FROM t WHERE id = 1 OR v IN (SELECT v FROM u)",
	"SELECT count(*), min(id), count(DISTINCT k) FROM t GROUP BY v",
	"SELECT count(*) FROM (SELECT v FROM t EXCEPT ALL SELECT k FROM u) s",
	"SELECT * FROM t ORDER BY k DESC, id DESC LIMIT 2",
	"SELECT * FROM t ORDER BY v NULLS FIRST, id LIMIT 2",
	"SELECT * FROM u ORDER BY k DESC, id DESC LIMIT 2",
	"SELECT id, rank() OVER (ORDER BY v DESC) r FROM t ORDER BY r, id LIMIT 3",
	"SELECT DISTINCT ON (v) * FROM t ORDER BY v, id",
}

func TestKeysOfEveryTypeAgreeInBothModes(t *testing.T) {
	for _, c := range []struct{ left, right, values, totals string }{
		{"numeric", "numeric", "0|0.00|1|1.0|-1.50|NaN|Infinity|1e30", "sum(v), avg(v)"},
		{"numeric", "int", "0|1|2|-1", "sum(v / 3), avg(v)"},
		{"float8", "float4", "0|-0|NaN|-Infinity|1.5|0.1", "count(v)"},
		{"char(3)", "char(5)", "|a|a |ab|A", "min(v), max(v)"},
		{"char(3)", "text", "|a|a |ab|A", "min(v), max(v)"},
		{"varchar", "text", "|a|a |ab|é", "min(v), max(v)"},
		{"timestamptz", "timestamp", "2030-03-10 02:30|2030-03-10 03:30|2030-11-03 01:30|infinity", "min(v), max(v)"},
		{"date", "timestamptz", "2030-03-10|2030-03-11|-infinity", "min(v), max(v)"},
		{"interval", "interval", "1 day|24 hours|1 month|30 days|0|-1 hour", "sum(v), avg(v)"},
		{"mood", "mood", "sad|ok|glad", "min(v), max(v)"},
		{"numeric[]", "numeric[]", "{}|{1}|{1.0}|{1,NULL}|{{1}}", "count(v)"},
		{"jsonb", "jsonb", `1|1.0|true|[]|[1]|{"a": 1}|"1"`, "count(v)"},
		{"bytea", "bytea", `|\x00|\x0000|\x00ff|\xff`, "count(v)"},
		{"bool", "bool", "t|f", "bool_and(v), bool_or(v)"},
	} {
		t.Run(c.left+" and "+c.right, func(t *testing.T) {
			random, values := rand.New(rand.NewPCG(*firstSeed, 0)), strings.Split(c.values, "|")
			value := func() string { return "'" + pick(random, values...) + "'" }
			nullable := func() string { return pick(random, value(), value(), value(), "NULL") }
			f, r := start(t, fmt.Sprintf(`SET TimeZone = 'America/New_York'; CREATE TYPE mood AS ENUM ('sad', 'ok', 'glad');
				CREATE TABLE t (id int PRIMARY KEY, k %[1]s, v %[1]s); CREATE INDEX ON t (k);
				CREATE TABLE u (id int, k %[2]s, v %[2]s, PRIMARY KEY (k, id))`, c.left, c.right), failOnFallback(t)), newReplica(t)
			var subscribed []string
			for _, query := range append(slices.Clip(typedQueries), "SELECT "+c.totals+" FROM t") {
				for strings.Contains(query, constant) {
					query = strings.Replace(query, constant, value(), 1)
				}
				params := [][]any{nil}
				if strings.Contains(query, "$1") {
					params = [][]any{{nil}, {pick(random, values...)}}
				}
				for _, args := range params {
					f.MustExec("SUBSCRIBE (group = 'g') "+query, args...)
					f.MustExec("SUBSCRIBE (group = 'g') WITH s AS MATERIALIZED ("+query+
						") SELECT * FROM s WHERE now() IS NOT NULL", args...)
					subscribed = append(subscribed, fmt.Sprint(query, args))
				}
			}
			for range *commits / 5 {
				table, id := pick(random, "t", "u"), random.IntN(8)
				insert := fmt.Sprintf("INSERT INTO %s VALUES (%d, %s, %s)", table, id, value(), nullable())
				if _, err := f.Try(pick(random, insert, insert, fmt.Sprintf("DELETE FROM %s WHERE id = %d", table, id),
					fmt.Sprintf("UPDATE %s SET %s = %s WHERE id = %d", table, pick(random, "k", "v"), nullable(), id),
				)); err != nil && !breaksKey(err) {
					t.Fatal(err)
				}
				r.apply(f.fetch("GROUP 'g'"))
				for i, query := range subscribed {
					got, want := r.sorted(int64(2*i+1)), r.sorted(int64(2*i+2))
					if !slices.Equal(got, want) {
						t.Fatalf("%s\n      holds %v\nre-evaluated %v", query, got, want)
					}
				}
			}
			f.ExpectRows("SELECT DISTINCT id % 2, mode FROM eddy.subscriptions ORDER BY 1", "0|re-evaluated", "1|incremental")
		})
	}
}
