package storage

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"testing"

	"github.com/cockroachdb/pebble/vfs"

	"github.com/eddydb/eddy/sql/sqlerr"
)

// sharedLog is a cluster in which only the leader applies records by itself.
type sharedLog struct {
	Cluster
	leader  *testStore
	records [][]byte
	// loses, if set, is returned for a record, which is then applied all the same.
	loses error
}

func (l *sharedLog) Replicate(t *LeaderTerm, write func(io.Writer) error) error {
	var record bytes.Buffer
	if err := write(&record); err != nil {
		return err
	}
	if l.loses != nil {
		t.End()
	}
	l.records = append(l.records, record.Bytes())
	l.leader.Apply(uint64(len(l.records)), t.Number, &record)
	return l.loses
}

func (*sharedLog) NotLeader() error { return sqlerr.New(sqlerr.ReadOnlyTransaction, "not the leader") }

func (l *sharedLog) replay(on *testStore) {
	for i, record := range l.records {
		on.Apply(uint64(i+1), 0, bytes.NewReader(record))
	}
}

func (l *sharedLog) newStore(t *testing.T) *testStore {
	s := &testStore{t: t, disk: vfs.NewStrictMem(), dir: "/data", cluster: l}
	s.open()
	t.Cleanup(func() { check(t, s.Close()) })
	return s
}

func startLeader(t *testing.T) *sharedLog {
	l := &sharedLog{}
	l.leader = l.newStore(t)
	l.leader.Lead(1)
	return l
}

func (s *testStore) contents() (all []byte) {
	view := s.LatestView()
	defer view.Close()
	check(s.t, view.Backup(func(chunk []byte) error {
		all = append(all, chunk...)
		return nil
	}))
	return all
}

func TestAFollowerEqualsItsLeader(t *testing.T) {
	for seed, memory := range []int{1 << 20, 3 * writeOverhead} {
		log, random, committed, table := startLeader(t), rand.New(rand.NewPCG(uint64(seed), 0)), rows{}, newTable(tableA, "a")
		leader, follower := log.leader, log.newStore(t)
		leader.transactionMemory = memory
		check(t, leader.Update(func(tx *Tx) error { return tx.Define(t.Context(), table) }))
		for round := range 20 {
			for range 1 + random.IntN(3) {
				committed = runRandomTransaction(t, leader, random, committed)
			}
			switch random.IntN(4) {
			case 0:
				seq, synced := follower.Seq(), random.IntN(2) == 0
				if synced {
					follower.Sync()
				}
				follower.crash()
				if synced && follower.Seq() != seq {
					t.Fatalf("seed %d, round %d: the follower has gone back from commit %d to %d", seed, round, seq, follower.Seq())
				}
			case 1:
				leader.put(tableB, "large", string(bytes.Repeat([]byte{byte(round)}, minMemTable)))
			case 2:
				dir := fmt.Sprint("/checkpoint", round)
				check(t, leader.Checkpoint(dir))
				_, err := vfs.Clone(leader.disk, follower.disk, dir, dir)
				check(t, errors.Join(err, follower.Install(dir), follower.Install(dir)))
				if !bytes.Equal(follower.contents(), leader.contents()) {
					t.Fatalf("seed %d, round %d: the follower differs from the checkpoint", seed, round)
				}
			}
			log.replay(follower)
			view := follower.LatestView()
			checkView(t, random, view, committed)
			view.Close()
			if !bytes.Equal(follower.contents(), leader.contents()) || follower.RowCount(table) != int64(len(committed)) {
				t.Fatalf("seed %d, round %d: the follower differs from the leader", seed, round)
			}
		}
	}
}

func TestNothingOutlastsItsLeaderTerm(t *testing.T) {
	log := startLeader(t)
	s := log.leader
	next := func() int64 {
		n, _, err := s.Counter(0, tableA).Next(1000)
		check(t, err)
		return n
	}
	early, later, first := s.Begin(Serializable), s.Begin(ReadCommitted), next()
	early.View().Close()
	check(t, errors.Join(write(early, tableA, "early", []byte("x")), write(later, tableA, "later", []byte("x"))))
	log.loses = context.DeadlineExceeded
	if err := s.Update(func(tx *Tx) error { return write(tx, tableA, "doubt", []byte("x")) }); !errors.Is(err, log.loses) {
		t.Fatalf("got %v", err)
	} else if err := early.Commit(); !sqlerr.Is(err, sqlerr.ReadOnlyTransaction) {
		t.Errorf("without a leader, a commit gave %v", err)
	}
	log.loses = nil
	s.Lead(2)
	if err := later.Commit(); !sqlerr.Is(err, sqlerr.SerializationFailure) {
		t.Errorf("under the next leader, a commit gave %v", err)
	}
	if n := next(); n <= first+firstBlock {
		t.Errorf("the counter went on from %d to %d, within the earlier leader's block", first, n)
	}
	value := func(key string) string { return read(t, s.LatestView(), tableA, key) }
	if got := value("doubt") + value("early") + value("later"); got != "x" {
		t.Errorf("the rows are %q", got)
	}
}
