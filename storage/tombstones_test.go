package storage

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
)

// Queues with jobs that stay, come back and run out are read at the latest commit and at earlier ones.
func TestScansSkipOnlyWhatIsEmpty(t *testing.T) {
	s, random := newStore(t), rand.New(rand.NewPCG(1, 0))
	type version struct {
		*View
		keys []string
	}
	var versions []version
	live, next := map[string]bool{}, 0
	set := func(tx *Tx, key string, present bool) {
		var value []byte
		delete(live, key)
		if present {
			value = []byte{1}
			live[key] = true
		}
		check(t, write(tx, tableA, key, value))
	}
	job := func(n int) string { return fmt.Sprintf("%d/%06d", n%2, n) }
	for round := range 1500 {
		check(t, s.Update(func(tx *Tx) error {
			for range random.IntN(20) {
				set(tx, job(next), true)
				next++
			}
			if random.IntN(40) == 0 {
				set(tx, job(random.IntN(next+1)), true)
			}
			return nil
		}))
		check(t, s.Update(func(tx *Tx) error {
			for i, key := range slices.Sorted(maps.Keys(live)) {
				if stays := i == 0 && round%200 < 100; !stays && random.IntN(4) > 0 {
					set(tx, key, false)
				}
			}
			return nil
		}))
		if versions = append(versions, version{s.LatestView(), slices.Sorted(maps.Keys(live))}); len(versions) > 30 {
			versions[0].Close()
			versions = versions[1:]
		}
		for _, v := range []version{versions[len(versions)-1], versions[random.IntN(len(versions))]} {
			tail := Span{rowKey(tableA, job(random.IntN(next+1))), rowKey(tableA, "2")}
			span := []Span{PrefixSpan(rowKey(tableA, "")), PrefixSpan(rowKey(tableA, "1/")), tail}[random.IntN(3)]
			var got []string
			check(t, v.Scan(span, false, func(key, _ []byte) error {
				got = append(got, string(key[PrefixLength:]))
				return nil
			}))
			want := slices.DeleteFunc(slices.Clone(v.keys), func(key string) bool { return !span.Contains(rowKey(tableA, key)) })
			if !slices.Equal(got, want) {
				t.Fatalf("round %d: got %q, want %q", round, got, want)
			}
		}
	}
	for _, v := range versions {
		v.Close()
	}
	view, span := s.LatestView(), PrefixSpan(rowKey(tableA, ""))
	defer view.Close()
	check(t, view.Scan(span, false, func(_, _ []byte) error { return nil }))
	check(t, view.snapshot.forward(span, func(c cursor) error {
		err := c.visitUntil(nil, func(_, _ []byte) error { return nil })
		if steps := c.Stats().InternalStats.PointCount; steps > uint64(minTombstones*(len(live)+2)) {
			t.Errorf("a scan of %d keys, where there have been %d, took %d steps", len(live), next, steps)
		}
		return err
	}))
}
