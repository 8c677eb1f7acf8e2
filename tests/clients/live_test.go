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

// After each write, the rows must be those of a fresh SELECT, and the diff the least that leads there.
// The result has duplicates, and numbers that differ only in scale.
func TestLiveQueryMatchesSelectAcrossRestarts(t *testing.T) {
	const query = "SELECT mod(id, 2) AS parity, total FROM orders WHERE status = $1"
	inEachScene(t, func(t *testing.T, s *scene) {
		random := rand.New(rand.NewPCG(1, 2))
		write := func() {
			s.db.MustExec(fmt.Sprintf(`INSERT INTO orders SELECT n, '%s', %s FROM generate_series(%d, %[3]d + %d) n
				ON CONFLICT (id) DO UPDATE SET status = excluded.status, total = excluded.total`,
				[]string{"open", "open", "paid"}[random.IntN(3)], []string{"1", "1.0", "1.00", "NULL"}[random.IntN(4)], random.IntN(12), random.IntN(4)))
		}
		f := s.run(job{Query: query, Params: []string{"open"}})
		var held bag
		check := func() {
			t.Helper()
			want := bagOf(parse(t, s.db.Value("SELECT json_build_object('rows', json_agg(q)) FROM ("+query+") q", "open"))["rows"])
			if held != nil && maps.Equal(held, want) {
				return
			}
			got := f.next()
			for field, want := range map[string]bag{"rows": want, "added": want.minus(held), "removed": held.minus(want)} {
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
