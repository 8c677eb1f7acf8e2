//go:build full

package cluster

import (
	"flag"
	"math/rand/v2"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

var (
	faults = flag.Int("faults", 5, "how many faults TestFaults brings about")
	seed   = flag.Uint64("seed", 1, "of its choices")
)

// Each fault strikes the leader or another node, and returns what mends it.
var faultKinds = []struct {
	name   string
	strike func(leader, either, follower *node) (mend func())
}{
	{"kill the leader", func(leader, _, _ *node) func() {
		leader.kill()
		return func() { leader.start() }
	}},
	{"kill a follower", func(_, _, follower *node) func() {
		follower.kill()
		return func() { follower.start() }
	}},
	{"pause a node", func(_, either, _ *node) func() {
		either.pause()
		return either.resume
	}},
	{"partition the leader", func(leader, _, _ *node) func() {
		leader.cutOff.Store(true)
		return func() { leader.cutOff.Store(false) }
	}},
	{"wipe a node", func(_, either, _ *node) func() {
		either.wipe()
		return func() { either.start() }
	}},
}

func TestFaults(t *testing.T) {
	leader, follower, _ := startCluster(t, "--raft-log", "64KB")
	c, db, mirror := leader.cluster, leader.connect(), startMirror(t)
	db.MustExec(`CREATE TABLE ledger (id int PRIMARY KEY, number serial UNIQUE); CREATE TABLE items (id int PRIMARY KEY, n int);
		CREATE TABLE register AS SELECT 0::bigint AS value; CREATE TABLE counts AS SELECT 0 AS timed, 0 AS woken;
		SCHEDULE 'timed' EVERY 1 SECOND AS 'UPDATE counts SET timed = timed + 1';
		SCHEDULE 'woken' ON CHANGE OF items AS 'UPDATE counts SET woken = woken + 1';
		CREATE SINK mirror FOR items TO '` + mirror.URL + `' WITH (max_batch_size = 100, max_batch_delay = '50ms')`)
	subscribers := []*subscriber{
		{query: "SELECT id, n FROM items"},
		{query: "SELECT n, count(*) FROM items GROUP BY n"},
		{query: "SELECT id, rank() OVER (ORDER BY n) FROM items"},
		{query: "SELECT count(*), sum(id) FROM ledger"},
	}
	entries, row := &ledger{}, &register{began: time.Now()}
	loops := []func(*client){entries.write, entries.write, row.write, row.write, row.read, row.read, row.read, row.read}
	for _, s := range subscribers {
		s.id, loops = follower.connect().Value("SUBSCRIBE "+s.query), append(loops, func(c *client) { s.fetch(c) })
	}
	stop := c.run(loops)
	defer stop()

	random := rand.New(rand.NewPCG(*seed, 0))
	progress := func() {
		target := entries.committed.Load() + 10 + random.Int64N(100)
		c.await("writes to go on", func() bool { return entries.committed.Load() >= target })
	}
	for i := 0; i < *faults && !t.Failed(); i++ {
		progress()
		leader, follower, _ = c.settle()
		kind := faultKinds[i%len(faultKinds)]
		mend, struck := kind.strike(leader, []*node{leader, follower}[random.IntN(2)], follower), time.Now()
		if random.IntN(4) == 0 { // perhaps in the midst of an election
			time.Sleep(time.Duration(random.IntN(2000)) * time.Millisecond)
		} else {
			progress()
		}
		t.Logf("%d: %s, mended after %v", i, kind.name, time.Since(struck).Round(time.Millisecond))
		mend()
	}
	progress()
	stop()

	c.settle()
	writer := &leaderConn{among: c.all()}
	writer.exec("ALTER SCHEDULE 'timed' PAUSE; ALTER SCHEDULE 'woken' PAUSE")
	db = writer.conn
	mirror.await(db)
	for _, n := range c.all() {
		conn, stored := n.connect(), map[string]bool{}
		for _, entry := range conn.Rows("SELECT id FROM ledger") {
			stored[entry[0]] = true
		}
		for id, result := range entries.outcomes {
			if has := stored[strconv.Itoa(id)]; result != unknown && has != (result == acknowledged) {
				t.Errorf("%s has entry %d: %t, but its client was told otherwise", n.id, id, has)
			}
		}
		const runs = `SELECT name, run_count > 0, run_count = CASE name WHEN 'timed' THEN timed ELSE woken END
			FROM eddy.tasks, counts ORDER BY 1`
		conn.ExpectRows(runs, "timed|t|t", "woken|t|t")
		const history = "SELECT md5(string_agg(c::text, '' ORDER BY seq)) FROM eddy.changes c"
		conn.ExpectRows(history, db.Value(history))
	}
	for _, s := range subscribers {
		reader := &client{cluster: c, random: random}
		c.await("a last fetch", func() bool {
			before := s.seq
			return s.fetch(reader) == acknowledged && s.seq == before
		})
		reader.leave()
		c.check(s.compare(db))
	}
	t.Logf("%d commits, %d operations on the register, %d groups sent twice", entries.committed.Load(), len(row.history), mirror.repeated)
	if !row.linearizable() {
		t.Error("the register's history is not linearizable")
	}
}

// run repeats each loop on a client of its own, until stop is called.
func (c *cluster) run(loops []func(*client)) (stop func()) {
	var stopped atomic.Bool
	var running sync.WaitGroup
	for i, loop := range loops {
		running.Go(func() {
			own := &client{cluster: c, random: rand.New(rand.NewPCG(*seed, uint64(i)+1))}
			defer own.leave()
			for !stopped.Load() {
				loop(own)
			}
		})
	}
	return func() {
		stopped.Store(true)
		running.Wait()
	}
}
