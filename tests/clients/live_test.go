//go:build full

package clients

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"testing"
)

// bag counts rows by their canonical text.
type bag map[string]int

func bagOf(rows any) bag {
	b := bag{}
	list, _ := rows.([]any) // an empty one may be null
	for _, row := range list {
		b[canonical(row)]++
	}
	return b
}

func (b bag) minus(other bag) bag {
	rest := bag{}
	for row, count := range b {
		if count > other[row] {
			rest[row] = count - other[row]
		}
	}
	return rest
}

// After each write, the rows must be those of a fresh SELECT, in order, and the diff the least that leads there.
// The result has duplicates, numbers that differ only in scale, and rows that only move.
func TestLiveQueryMatchesSelectAcrossRestarts(t *testing.T) {
	const query = "SELECT mod(id, 2) AS parity, total FROM orders WHERE status IN ($1, 'late') ORDER BY status, total DESC NULLS LAST, id"
	inEachScene(t, func(t *testing.T, s *scene) {
		random := rand.New(rand.NewPCG(1, 2))
		write := func() {
			s.db.MustExec(fmt.Sprintf(`INSERT INTO orders SELECT n, '%s', %s FROM generate_series(%d, %[3]d + %d) n
				ON CONFLICT (id) DO UPDATE SET status = excluded.status, total = excluded.total`,
				[]string{"open", "late", "paid"}[random.IntN(3)], []string{"1", "1.0", "1.00", "NULL"}[random.IntN(4)], random.IntN(12),
				random.IntN(4)))
		}
		f := s.run(job{Query: query, Params: []string{"open"}})
		var held bag
		var heldInOrder string
		check := func() {
			t.Helper()
			fresh := parse(t, s.db.Value("SELECT json_build_object('rows', coalesce(json_agg(q), '[]')) FROM ("+query+") q",
				"open"))["rows"]
			if canonical(fresh) == heldInOrder {
				return
			}
			got, want := f.next(), bagOf(fresh)
			if heldInOrder = canonical(got["rows"]); heldInOrder != canonical(fresh) {
				t.Fatalf("got %s, want rows %s", canonical(got), canonical(fresh))
			}
			for field, want := range map[string]bag{"added": want.minus(held), "removed": held.minus(want)} {
				if !maps.Equal(bagOf(got[field]), want) {
					t.Fatalf("got %s, want %s %v", canonical(got), field, want)
				}
			}
			held = want
		}
		check()
		for step := 1; step <= 60; step++ {
			switch step {
			case 15, 30:
				s.restart()
				write()
				write()
				s.open()
			case 45: // the snapshot that follows is no news
				s.restart()
				s.open()
				s.db.AwaitRows("SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'SubscriptionFetch'", "1")
			default:
				write()
			}
			check()
		}
		f.close()
		s.db.ExpectRows("SELECT id FROM eddy.subscriptions")
	})
}
