package storage

import (
	"encoding/binary"
	"fmt"
	"slices"
	"time"

	"github.com/cockroachdb/pebble"

	"github.com/eddydb/eddy/sql/schema"
)

// maxGroupSize bounds the commits that share one sync.
const maxGroupSize = 1024

// Commit is a published commit. Its Snapshot is the state just after it.
type Commit struct {
	*Snapshot
	*WriteSet
	// Messages are in the order sent, and all have one sender.
	Messages []*Message

	notify  []schema.ID     // beyond Tables
	watches []*schema.Watch // that record this commit
}

// proposal is a write set waiting for its number.
type proposal struct {
	writes     *WriteSet
	notify     []schema.ID
	rowChanges []rowChange
	cleared    []schema.ID // logs, by database
	messages   []*Message
	// bulk and spilled are nil unless the transaction is large.
	bulk    *bulk
	spilled *spilled
	// unwatched is a watch that must not see this commit.
	unwatched schema.ID
	// reads must not have changed after the commit readAt.
	reads  []Span
	readAt int64

	outcome chan error
}

// pipeline is the queue of the one goroutine that writes to Pebble.
type pipeline struct {
	proposals chan *proposal
	stopped   chan struct{}
}

// submit returns once p is durable and published, or refused. It cannot be
// cancelled, so a caller always knows the outcome.
func (q pipeline) submit(p *proposal) error {
	p.outcome = make(chan error, 1)
	q.proposals <- p
	return <-p.outcome
}

func (q pipeline) stop() {
	close(q.proposals)
	<-q.stopped
}

func (s *Store) startPipeline() {
	s.pipeline = pipeline{proposals: make(chan *proposal, maxGroupSize), stopped: make(chan struct{})}
	go func() {
		defer close(s.pipeline.stopped)
		for first := range s.pipeline.proposals {
			group := []*proposal{first}
			for range len(s.pipeline.proposals) {
				group = append(group, <-s.pipeline.proposals)
			}
			s.commitGroup(group)
		}
	}()
}

func (s *Store) commitGroup(group []*proposal) {
	s.logWriter.turn.Lock()
	defer s.logWriter.turn.Unlock()
	commits, accepted := make([]*Commit, 0, len(group)), group[:0]
	last := s.latest // only this goroutine sets it
	for _, p := range group {
		commit, err := s.number(p, last)
		if err != nil {
			p.outcome <- err
			continue
		}
		commits, accepted, last = append(commits, commit), append(accepted, p), commit.Snapshot
	}
	for i, commit := range commits {
		// The log is sequential, so syncing the last commit syncs them all.
		if err := s.apply(commit, accepted[i], i == len(commits)-1); err != nil {
			s.folder.failed.fatal(fmt.Errorf("commit %d: %w", commit.Seq, err))
		}
	}
	for i, commit := range commits {
		s.publish(commit)
		accepted[i].outcome <- nil
	}
}

// number decides whether p commits, and everything about it that depends on the
// commits before it.
func (s *Store) number(p *proposal, last *Snapshot) (*Commit, error) {
	catalog, err := catalogAfter(last.Catalog, p.writes)
	if err != nil {
		return nil, err
	}
	commit := &Commit{
		Snapshot: &Snapshot{Seq: last.Seq + 1, Time: s.clock.Now().Truncate(time.Microsecond), Catalog: catalog},
		WriteSet: p.writes,
		Messages: p.messages,
		notify:   p.notify,
	}
	if commit.Time.Before(last.Time) {
		commit.Time = last.Time
	}
	if err := s.history.check(p); err != nil {
		return nil, err
	}
	if err := s.log(p, commit, last.Catalog); err != nil {
		return nil, err
	}
	s.history.add(commit)
	if len(p.messages) > 0 {
		commit.notify = append(commit.notify, schema.MessagesID)
	}
	if catalog != last.Catalog {
		commit.notify = append(commit.notify, schema.CatalogID)
	}
	for _, table := range commit.Tables {
		for _, watch := range catalog.WatchesOf(table) {
			if watch.ID != p.unwatched && !slices.Contains(commit.watches, watch) {
				commit.watches, commit.notify = append(commit.watches, watch), append(commit.notify, watch.ID)
			}
		}
	}
	return commit, nil
}

// apply writes a commit atomically and takes its snapshot.
func (s *Store) apply(commit *Commit, p *proposal, sync bool) (err error) {
	defer s.folder.failed.contain()
	for _, span := range commit.dropped {
		s.folder.hot.sweep(span, commit.Seq)
	}
	s.ceilings.follow(commit.WriteSet, p.bulk)
	if p.bulk != nil {
		err = s.applyBulk(commit, p)
	} else {
		err = s.applyBatch(commit, p, sync)
	}
	if err == nil {
		commit.data, commit.folder = s.folder.db.NewSnapshot(), s.folder
	}
	return err
}

func (s *Store) applyBatch(commit *Commit, p *proposal, sync bool) error {
	batch := s.folder.db.NewBatch()
	// Only an indexed batch can fail to record an operation.
	for _, span := range commit.dropped {
		_ = batch.DeleteRange(span.Start, span.End, nil)
	}
	s.eachWrite(commit, p, func(key, value []byte) {
		if s.folder.hot.write(key, value, commit.Seq); value == nil {
			_ = batch.Delete(key, nil)
		} else {
			_ = batch.Set(key, value, nil)
		}
	})
	if err := batch.Commit(&pebble.WriteOptions{Sync: sync}); err != nil {
		return err
	}
	return batch.Close()
}

// applyBulk also makes the earlier commits durable: Pebble first flushes them, as it finds metaKey among their keys.
func (s *Store) applyBulk(commit *Commit, p *proposal) error {
	for _, last := range p.bulk.last {
		s.folder.hot.sweep(PrefixSpan(last[:PrefixLength]), commit.Seq)
	}
	var rest []Write
	s.eachWrite(commit, p, func(key, value []byte) {
		if !p.bulk.has(key) {
			s.folder.hot.write(key, value, commit.Seq)
			rest = append(rest, Write{Key: key, Value: value})
		}
	})
	return p.bulk.ingest(commit.dropped, rest)
}

// eachWrite gives a commit's listed writes, and then the pipeline's own bookkeeping.
func (s *Store) eachWrite(commit *Commit, p *proposal, put func(key, value []byte)) {
	for _, w := range commit.Writes {
		put(w.Key, w.Value)
	}
	s.sizes.count(commit.WriteSet, p.spilled, put)
	for _, watch := range commit.watches {
		put(AppendPrefix(nil, watch.Database, watch.ID), encodeInt(commit.Seq))
	}
	put(metaKey, encodeMeta(commit.Seq, commit.Time))
}

func (s *Store) publish(commit *Commit) {
	s.mu.Lock()
	previous := s.latest
	s.latest = commit.Retain()
	for _, table := range commit.Tables {
		activity := s.activity[table]
		activity.Changed = commit.Seq
		if slices.Contains(commit.Rekeyed, table) {
			activity.Rekeyed = commit.Seq
		}
		s.activity[table] = activity
		if len(commit.dropped) > 0 && commit.Catalog.Object(table) == nil {
			delete(s.activity, table)
		}
	}
	s.history.trim(commit.Seq)
	s.mu.Unlock()
	previous.Release()
	s.counters.forget(commit.dropped)
	s.Notifiers.enqueue(commit)
}

// LastSeen returns the last commit in view that changed one of a watch's tables,
// or 0.
func LastSeen(view *View, watch *schema.Watch) (int64, error) {
	value, err := view.Get(AppendPrefix(nil, watch.Database, watch.ID))
	return decodeInt(value), err
}

func encodeInt(n int64) []byte { return binary.BigEndian.AppendUint64(make([]byte, 0, 16), uint64(n)) }

// decodeInt reads a missing value as 0.
func decodeInt(value []byte) int64 {
	if value == nil {
		return 0
	}
	return int64(binary.BigEndian.Uint64(value))
}

func encodeMeta(seq int64, at time.Time) []byte {
	return append(encodeInt(seq), encodeInt(at.UnixMicro())...)
}

func decodeMeta(value []byte) (seq int64, at time.Time) {
	return decodeInt(value), time.UnixMicro(decodeInt(value[8:]))
}
