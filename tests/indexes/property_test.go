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

	"github.com/eddydb/eddy/server"
	"github.com/eddydb/eddy/tests/harness"
)

func loadItems(conn *harness.Conn, g generator, indexes string) {
	conn.MustExec(itemSchema)
	for id := range 80 {
		if id == 40 {
			conn.MustExec(indexes)
		}
		conn.MustExec(g.upsert(fmt.Sprintf("%d, %d", id%2, id/2)))
	}
}

func sortedRows(conn *harness.Conn, query string) []string {
	return slices.Sorted(slices.Values(slices.Concat(conn.Rows(query)...)))
}

// scannedRows is sortedRows without indexes.
func scannedRows(conn *harness.Conn, query string) []string {
	conn.MustExec("SET eddy.indexes = off")
	defer conn.MustExec("RESET eddy.indexes")
	return sortedRows(conn, query)
}

func TestSearchesAgreeWithScans(t *testing.T) {
	const rounds = 500
	for name, indexes := range indexings {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			conn := harness.StartEddy(t, harness.WithFS(vfs.NewMem())).Connect(t)
			g := generator{rand.New(rand.NewPCG(1, uint64(len(name))))}
			loadItems(conn, g, indexes)
			indexed := 0
			for round := range rounds {
				if round%10 == 0 { // so that most searches see uncommitted writes
					conn.MustExec("COMMIT; BEGIN")
				}
				conn.MustExec(g.write())
				query := g.of("SELECT shop * 100 + id", "SELECT shop * 100 + id", "SELECT count(*)") + " FROM item WHERE " + g.condition(2)
				got, want := sortedRows(conn, query), scannedRows(conn, query)
				if !slices.Equal(got, want) {
					t.Fatalf("%s\ngives %v, want %v", query, got, want)
				}
				if strings.Contains(fmt.Sprint(conn.Rows("EXPLAIN "+query)), "_idx") {
					indexed++
				}
			}
			if indexed < rounds/2 {
				t.Errorf("only %d of %d queries used an index", indexed, rounds)
			}
		})
	}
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

// liveQueries returns queries that are maintained incrementally, and then some that are run again.
func liveQueries(g generator) (incremental, rerun []string) {
	for range 12 {
		incremental = append(incremental,
			"SELECT shop * 100 + id FROM item WHERE "+g.condition(1)+g.of("", "", " ORDER BY shop, id LIMIT 3"))
	}
	for _, on := range []string{"b.tags && a.tags", "b.doc @> a.doc", "b.n = a.n AND b.during && a.during"} {
		incremental = append(incremental,
			"SELECT (SELECT count(*) FROM item b WHERE "+on+") FROM item a WHERE a.id < 3",
			"SELECT a.id * 100 + b.id FROM item a JOIN item b ON "+on+" WHERE a.id < 2")
	}
	for range 8 {
		rerun = append(rerun, "SELECT count(*) FROM item WHERE "+g.condition(1)+" GROUP BY ROLLUP (id % 2)")
	}
	return incremental, rerun
}

func TestLiveQueriesAgreeWithScans(t *testing.T) {
	for name, indexes := range indexings {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			files := vfs.NewMem()
			eddy := harness.StartEddy(t, harness.WithFS(files))
			conn := eddy.Connect(t)
			g := generator{rand.New(rand.NewPCG(2, uint64(len(name))))}
			loadItems(conn, g, indexes)
			incremental, rerun := liveQueries(g)
			for _, query := range incremental {
				expectPlan(t, conn, "SUBSCRIBE "+query, "Mode: incremental")
			}
			var followers []*follower
			for _, query := range slices.Concat(incremental, rerun) {
				followers = append(followers, &follower{query: query, id: conn.Value("SUBSCRIBE (format = text) " + query)})
			}
			for commit := range 60 {
				write := g.write() + "; " + g.write()
				if commit == 30 {
					write = "REINDEX TABLE item"
				}
				conn.MustExec(write)
				for _, f := range followers {
					f.catchUp(t, conn)
					if want := scannedRows(conn, f.query); !slices.Equal(f.rows, want) {
						t.Fatalf("after %s\nthe subscription to %s\nhas %v, want %v", write, f.query, f.rows, want)
					}
				}
			}
			eddy.Stop()
			config := server.Config{DataDir: "data", FS: files, Memory: server.MinMemory, Logger: slog.New(slog.DiscardHandler)}
			if _, err := server.Check(config, func(_, _ int64) {}); err != nil {
				t.Error(err)
			}
		})
	}
}
