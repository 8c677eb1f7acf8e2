package live_test

import (
	"cmp"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/eddydb/eddy/tests/harness"
)

var (
	commits   = flag.Uint64("commits", 300, "how many commits the random queries see")
	firstSeed = flag.Uint64("seed", 0, "the first seed of the random queries")
)

const commitsPerSeed = 100

// trial is one query, kept current in both ways.
type trial struct {
	query                    string
	incremental, reevaluated int64
	// positioned is a third subscription, with positions.
	positioned int64
}

// maintainable returns a template, unless it is past the stated limit of operators.
func (f *fixture) maintainable(g *generator) string {
	for {
		template := g.template()
		if mode := f.Rows("EXPLAIN SUBSCRIBE " + g.instance(template))[0][0]; !strings.HasSuffix(mode, " operators") {
			return template
		}
	}
}

func (f *fixture) startTrial(query string) trial {
	subscribe := func(query string) int64 { return number(f.t, f.Value("SUBSCRIBE (group = 'g') "+query)) }
	return trial{query, subscribe(query), subscribe("SELECT * FROM (" + query + ") s WHERE now() IS NOT NULL"),
		number(f.t, f.Value("SUBSCRIBE (group = 'g', positions) "+query))}
}

// endTrial checks the modes, and returns how the incremental subscription got on.
func (f *fixture) endTrial(r *replica, t trial) (steps, runs int64) {
	fresh := f.Value("SUBSCRIBE " + t.query)
	if want := f.fetch(fresh)[0].added; !slices.Equal(r.rows[t.positioned], want) {
		f.t.Fatalf("%s: positions gave %v, and a snapshot %v", t.query, r.rows[t.positioned], want)
	}
	f.MustExec(fmt.Sprintf("UNSUBSCRIBE %s; UNSUBSCRIBE %d", fresh, t.positioned))
	const status = "SELECT mode, steps, runs FROM eddy.subscriptions WHERE id = $1"
	maintained, rerun := f.Rows(status, t.incremental)[0], f.Rows(status, t.reevaluated)[0]
	if maintained[0] != "incremental" || rerun[0] != "re-evaluated" {
		f.t.Fatalf("%s: the modes are %s and %s", t.query, maintained[0], rerun[0])
	}
	f.MustExec(fmt.Sprintf("UNSUBSCRIBE %d; UNSUBSCRIBE %d", t.incremental, t.reevaluated))
	return number(f.t, maintained[1]), number(f.t, maintained[2]) - 1
}

// commitAtRandom makes one commit that changes rows.
func (f *fixture) commitAtRandom(random *rand.Rand) {
	f.t.Helper()
	for {
		statements := []string{"UPDATE commits SET n = n + 1"}
		for range pick(random, 1, 1, 1, 2, 3, 6) {
			statements = append(statements, randomRowWrite(random))
		}
		if _, err := f.Try(strings.Join(statements, "; ")); err == nil {
			return
		} else if !breaksKey(err) {
			f.t.Fatal(err)
		}
	}
}

// compare takes one round trip.
func (f *fixture) compare(r *replica, trials []trial) {
	sql := "FETCH SUBSCRIPTION GROUP 'g' AS POSITIONS"
	for _, t := range trials {
		sql += "; " + t.query
	}
	results, err := f.PgConn().Exec(f.t.Context(), sql).ReadAll()
	if err != nil {
		f.t.Fatalf("%s: %v", sql, err)
	}
	for i, result := range results {
		var rows [][]string
		for _, row := range result.Rows {
			rows = append(rows, harness.Cells(row))
		}
		if i == 0 {
			r.apply(parseDiffs(f.t, rows))
		} else {
			r.expect(trials[i-1].query, rows, trials[i-1].incremental, trials[i-1].reevaluated, trials[i-1].positioned)
		}
	}
}

func TestRandomQueriesAgreeInEveryMode(t *testing.T) {
	var steps, reloads int64
	for seed := *firstSeed; seed < *firstSeed+*commits/commitsPerSeed; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
			f, r := start(t, randomTables+"; CREATE TABLE commits AS SELECT 0 n", failOnFallback(t), harness.WithMemory(256<<20)),
				newReplica(t)
			for range 30 {
				f.commitAtRandom(g.Rand)
			}
			templates := []string{f.maintainable(g), f.maintainable(g), f.maintainable(g)}
			var trials []trial
			leave := func(i int) {
				stepped, reloaded := f.endTrial(r, trials[i])
				steps = steps + stepped
				reloads = reloads + reloaded
				trials = slices.Delete(trials, i, i+1)
			}
			for range commitsPerSeed {
				if len(trials) > 0 && g.oneIn(15) {
					leave(g.IntN(len(trials)))
				}
				for len(trials) < 6 {
					trials = append(trials, f.startTrial(g.instance(g.of(templates...))))
				}
				f.commitAtRandom(g.Rand)
				f.compare(r, trials)
			}
			for len(trials) > 0 {
				leave(0)
			}
		})
	}
	t.Logf("%d steps, %d reloads", steps, reloads)
	if reloads*20 > cmp.Or(steps, -1) {
		t.Error("too few commits were taken incrementally")
	}
}

func TestRandomQueriesCatchUpWithConcurrentWrites(t *testing.T) {
	eachSeed(t, max(2, *commits/2000), func(t *testing.T, random *rand.Rand) {
		f, g := start(t, randomTables, failOnFallback(t)), &generator{Rand: random}
		stop := f.write(random, randomTransaction)
		followers := map[*follower]string{}
		for range 8 {
			template := f.maintainable(g)
			for range 2 {
				query := g.instance(template)
				c := follow(t, f.Value("SUBSCRIBE ("+lasting+") "+query))
				followers[c] = query
				c.step(f, random)
			}
		}
		stop()
		for c, query := range followers {
			c.drain(f)
			f.expectFresh(c.replica, query, number(t, c.target))
		}
	})
}
