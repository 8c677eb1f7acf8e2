package storage

import (
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// gathered has writers make 100 commits each, in groups that take roundTime, and returns the groups' sizes
// and the time spent in gathering them.
func gathered(writers int, roundTime time.Duration, pause func(writer int) time.Duration) (sizes []int, waited time.Duration) {
	var q commitQueue
	var all sync.WaitGroup
	for writer := range writers {
		all.Go(func() {
			for range 100 {
				time.Sleep(pause(writer))
				if q.await(&proposal{}) {
					began := time.Now()
					q.delay()
					group := q.group()
					sizes = append(sizes, len(group))
					waited = waited + time.Since(began)
					time.Sleep(roundTime)
					q.finish(group)
				}
			}
		})
	}
	all.Wait()
	return sizes, waited
}

func TestBusyWritersShareOneGroup(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		sizes, _ := gathered(8, time.Millisecond, func(writer int) time.Duration { return time.Duration(1+writer) * 10 * time.Microsecond })
		if want := slices.Concat([]int{1}, slices.Repeat([]int{8}, 99), []int{7}); !slices.Equal(sizes, want) {
			t.Errorf("groups of %v, want %v", sizes, want)
		}
	})
}

func TestLoneWriterNeverWaits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		if _, waited := gathered(1, time.Millisecond, func(int) time.Duration { return time.Microsecond }); waited != 0 {
			t.Errorf("waited %v", waited)
		}
	})
}

func TestADelayInVainIsRareAndShort(t *testing.T) {
	for _, roundTime := range []time.Duration{time.Millisecond, time.Second} {
		synctest.Test(t, func(t *testing.T) {
			sizes, waited := gathered(8, roundTime, func(writer int) time.Duration { return roundTime * time.Duration(30+writer) / 10 })
			if most := time.Duration(1+len(sizes)/backoffGroups) * min(roundTime, maxCommitDelay); waited == 0 || waited > 2*most {
				t.Errorf("%d groups of %v waited %v, want about %v", len(sizes), roundTime, waited, most)
			}
		})
	}
}
