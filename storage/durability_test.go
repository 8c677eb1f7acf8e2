package storage

import (
	"fmt"
	"math"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/eddydb/eddy/sql/schema"
)

// Each writer commits rising numbers to two tables while the power is cut.
func TestAcknowledgedCommitsSurviveWhole(t *testing.T) {
	s := newStore(t)
	for round := range 10 {
		var (
			group        sync.WaitGroup
			commits      atomic.Int64
			cut          atomic.Bool
			acknowledged [4]int
			seen         [4]int64
		)
		key := func(writer int) string { return fmt.Sprint(round, "/", writer) }
		for writer := range acknowledged {
			group.Go(func() {
				for n := 1; ; n++ {
					err := s.Update(func(tx *Tx) error {
						if err := write(tx, tableA, key(writer), fmt.Append(nil, n)); err != nil {
							return err
						}
						// The padding makes a commit span several blocks of the log.
						return write(tx, tableB, key(writer), fmt.Appendf(nil, "%-40000d", n))
					})
					if err != nil {
						t.Error(err)
					}
					seq := s.Seq()
					if err != nil || cut.Load() {
						return
					}
					acknowledged[writer] = n
					seen[writer] = seq
					if commits.Add(1) == int64(5+3*round) {
						cut.Store(true)
						s.disk.SetIgnoreSyncs(true)
					}
				}
			})
		}
		group.Wait()
		s.crash()
		for writer, want := range acknowledged {
			a, b := read(t, s.LatestView(), tableA, key(writer)), read(t, s.LatestView(), tableB, key(writer))
			if got, _ := strconv.Atoi(a); got < want || fmt.Sprintf("%-10s", a) != fmt.Sprintf("%-10.10s", b) {
				t.Fatalf("round %d: recovered %q and %.10q after %d was acknowledged", round, a, b, want)
			}
			if s.Seq() <= seen[writer] {
				t.Fatalf("round %d: restarted at commit %d after %d was published", round, s.Seq(), seen[writer])
			}
		}
	}
}

func TestNewFolderSurvivesACrash(t *testing.T) {
	for _, dir := range []string{"data", "/data/", "/var/lib/eddy"} {
		s := newStoreIn(t, dir)
		s.put(tableA, "k", "v")
		s.crash()
		if got := read(t, s.LatestView(), tableA, "k"); got != "v" {
			t.Errorf("%s: got %q", dir, got)
		}
	}
}

func (s *testStore) counter() *Counter { return s.Counter(schema.DefaultDatabase, tableA) }

func (s *testStore) count() int64 {
	n, _, err := s.counter().Next(math.MaxInt64)
	check(s.t, err)
	return n
}

func TestCounterNeverRepeats(t *testing.T) {
	s := newStore(t)
	var last int64
	for _, draws := range []int{0, 1, firstBlock - 1, firstBlock, 500} {
		for range draws {
			last++
			if s.count() != last {
				t.Fatalf("%d was skipped without a crash", last)
			}
		}
		s.crash()
		next := s.count()
		if next <= last {
			t.Fatalf("got %d after a crash that followed %d", next, last)
		}
		last = next
		s.restart()
	}
}

func TestCounterSetAndLimit(t *testing.T) {
	s := newStore(t)
	s.count()
	check(t, s.counter().Set(schema.Position{Last: math.MaxInt64}))
	s.crash()
	if got := s.count(); got != math.MaxInt64 {
		t.Errorf("got %d", got)
	}
	if n, ok, err := s.counter().Next(math.MaxInt64); ok || err != nil {
		t.Errorf("past the limit: got %d, error %v", n, err)
	}
}
