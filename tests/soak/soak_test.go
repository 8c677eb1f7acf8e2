package soak

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/vfs"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/eddydb/eddy/server"
	"github.com/eddydb/eddy/tests/harness"
)

var (
	duration = flag.Duration("soak", 0, "how long to go on, if the first few rounds take less")
	pause    = flag.Duration("pause", 0, "how long each client rests between two connections")
)

const (
	clients, visitsPerClient = 4, 100
	// The first rounds fill the caches.
	warmUpRounds, minRounds = 1, 3
	// heapSlack allows for tables and pools that have yet to reach their greatest size.
	heapSlack = 2 << 20
	// goroutineSlack allows for the store's flushes and compactions.
	goroutineSlack = 4
	// memory is so little that the store's caches are soon full.
	memory = 32 << 20
	// cachedShapes is the size of the executor's cache of plans.
	cachedShapes = 2048
)

// sample is what the process holds while no client is there.
type sample struct{ heap, goroutines, snapshots int }

type soak struct {
	t      *testing.T
	eddy   *harness.Eddy
	admin  *harness.Conn
	visits atomic.Int64
}

func (s *soak) round() {
	var running sync.WaitGroup
	for range clients {
		running.Go(func() {
			for range visitsPerClient {
				if err := s.visit(); err != nil {
					s.t.Error(err)
					return
				}
				time.Sleep(*pause)
			}
		})
	}
	running.Wait()
}

func (s *soak) visit() error {
	conn, err := pgconn.Connect(s.t.Context(), s.eddy.URL())
	if err != nil {
		return err
	}
	number := s.visits.Add(1)
	v := &visit{
		ctx: s.t.Context(), conn: conn, random: rand.New(rand.NewPCG(1, uint64(number))), number: number,
		name: fmt.Sprint("visit", number),
	}
	habits[v.random.IntN(len(habits))](v)
	return errors.Join(v.err, conn.Conn().Close())
}

// displacePlans fills the cache of plans with the same ones each time.
func (s *soak) displacePlans() {
	var sql strings.Builder
	for i := range cachedShapes {
		fmt.Fprintf(&sql, "SELECT true AS c%d;", i)
	}
	s.admin.MustExec(sql.String())
}

// settle waits until all that the clients left has ended or expired, and the sample is within limit.
func (s *soak) settle(limit sample) (now sample) {
	s.admin.AwaitRows("SELECT (SELECT count(*) FROM pg_stat_activity), count(*), (SELECT count(*) FROM eddy.tasks) "+
		"FROM eddy.subscriptions", "1|1|0")
	s.admin.MustExec("FETCH SUBSCRIPTION 1")
	s.displacePlans()
	for deadline := time.Now().Add(harness.Patience); ; time.Sleep(50 * time.Millisecond) {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // which empties the pools
		runtime.ReadMemStats(&stats)
		now = sample{int(stats.HeapAlloc), runtime.NumGoroutine(), s.eddy.PinnedSnapshots()}
		if now.heap <= limit.heap && now.goroutines <= limit.goroutines && now.snapshots <= limit.snapshots {
			return now
		}
		if time.Now().After(deadline) {
			s.t.Fatalf("after %d visits: got %+v, want at most %+v", s.visits.Load(), now, limit)
		}
	}
}

func TestNothingPilesUp(t *testing.T) {
	s := &soak{
		t: t,
		eddy: harness.StartEddy(t, harness.WithMemory(memory), func(config *server.Config) {
			config.FS, config.DataDir = vfs.Default,
				t.TempDir()
		}),
	}
	s.admin = s.eddy.Connect(t)
	s.admin.MustExec(createTables)
	s.admin.MustExec("SUBSCRIBE (ttl = '1000 days') SELECT owner, max(n) FROM items GROUP BY owner")
	limit := s.settle(sample{math.MaxInt, math.MaxInt, 1})
	limit.heap = math.MaxInt
	limit.goroutines = limit.goroutines + goroutineSlack
	for round, end := 1, time.Now().Add(*duration); !t.Failed() && (round <= minRounds || time.Now().Before(end)); round++ {
		s.round()
		now := s.settle(limit)
		t.Logf("after %d visits: %+v", s.visits.Load(), now)
		if round == warmUpRounds {
			limit.heap = now.heap + heapSlack
		}
	}
}
