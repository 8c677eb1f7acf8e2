package storage

import (
	"fmt"
	"slices"
	"time"

	"github.com/eddydb/eddy/sql/schema"
)

// Commit is a published commit. Its Snapshot is the state just after it.
type Commit struct {
	*Snapshot
	*WriteSet
	// Messages are in the order sent, and all have one sender.
	Messages []*Message

	notify  []schema.ID // beyond Tables
	watches []schema.ID // that record this commit
	// queuedSize is what the budget counts for the commit while it waits for its listeners.
	queuedSize int
	// needsSync is set unless a crash may take the commit back.
	needsSync bool
}

// proposal is a write set waiting for its number.
type proposal struct {
	term        *LeaderTerm
	writes      *WriteSet
	notify      []schema.ID
	rowChanges  rowChanges
	unrecorded  []schema.ID
	definitions []schema.Change
	postponed   []schema.Change
	cleared     []schema.ID // logs, by database
	messages    []*Message
	// own is the transaction's writes. If they are large, bulk has them as files, except in a cluster.
	own   writeBuffer
	large bool
	bulk  *bulk
	// events belong to the bulk. They are set when a commit whose row changes have spilled is numbered.
	events []eventStream
	// unwatched is a watch that must not see this commit.
	unwatched schema.ID
	// reads must not have changed after the commit readAt.
	reads  []Span
	readAt int64

	durability durability
	numbered   *numberedWrite // may be nil

	// seq is the number that it has been given.
	seq     int64
	outcome error
	turn    chan bool
}

// submit returns once p is durable and published, or refused. It cannot be cancelled,
// so only the loss of a cluster's leadership leaves the outcome unknown.
func (s *Store) submit(p *proposal) error {
	if s.queue.await(p) {
		defer s.folder.failed.haltOnPanic() // as nothing could follow a group that was left half done
		if s.Replicated() {
			s.queue.delay()
		}
		group := s.queue.group()
		s.commitGroup(group)
		s.queue.finish(group)
	}
	return p.outcome
}

func (s *Store) commitGroup(group []*proposal) {
	t := s.term.Load()
	base := s.Latest()
	defer base.Release()
	commits := make([]*Commit, 0, len(group))
	accepted := make([]*proposal, 0, len(group))
	last := base
	for _, p := range group {
		commit, err := s.number(t, p, last)
		if err != nil {
			p.outcome = err
			continue
		}
		commits = append(commits, commit)
		accepted = append(accepted, p)
		last = commit.Snapshot
	}
	if len(commits) == 0 {
		return
	}
	var err error
	if s.Replicated() {
		err = s.replicate(t, commits, accepted)
	} else {
		s.persist(commits, accepted)
	}
	t.history.trim()
	for i, commit := range commits {
		t.counters.forget(commit.dropped)
		accepted[i].outcome = err
	}
}

// persist applies a group, syncs it if any of it needs that, and only then publishes it.
func (s *Store) persist(commits []*Commit, proposals []*proposal) {
	sync := slices.ContainsFunc(commits, func(commit *Commit) bool { return commit.needsSync })
	for i, commit := range commits {
		// The log is sequential, so syncing the last commit syncs them all.
		if err := s.apply(commit, proposals[i].bulk, sync && i == len(commits)-1); err != nil {
			s.folder.failed.fatal(fmt.Errorf("commit %d: %w", commit.Seq, err))
		}
	}
	for _, commit := range commits {
		s.publish(commit)
	}
}

// number decides whether p commits, and everything about it that depends on the
// commits before it.
func (s *Store) number(t *LeaderTerm, p *proposal, last *Snapshot) (*Commit, error) {
	if err := s.checkTerm(p.term); err != nil {
		return nil, err
	}
	if p.term != t { // it began as the group was forming
		return nil, errLeaderChanged
	}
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
	if err := t.history.check(p); err != nil {
		return nil, err
	}
	p.setNumber(commit.Seq)
	if err := s.log(p, commit, last.Catalog); err != nil {
		return nil, err
	}
	if commit.Seq == 1 { // new data needs no upgrade
		commit.Writes = append(commit.Writes, formatWrite(FormatVersion))
	}
	t.history.add(commit)
	if len(p.messages) > 0 {
		commit.notify = append(commit.notify, schema.MessagesID)
	}
	if !s.Replicated() {
		planSync(commit, last, p.durability)
	}
	if !catalog.SamePermanentObjects(last.Catalog) {
		commit.notify = append(commit.notify, schema.CatalogID)
	}
	for _, table := range commit.Tables {
		watches := catalog.WatchesOf(table)
		if catalog != last.Catalog && catalog.Object(table) == nil {
			watches = last.Catalog.WatchesOf(table)
		}
		for _, watch := range watches {
			if watch.ID != p.unwatched && catalog.Object(watch.ID) != nil && !slices.Contains(commit.watches, watch.ID) {
				commit.watches = append(commit.watches, watch.ID)
				commit.notify = append(commit.notify, watch.ID)
			}
		}
	}
	return commit, nil
}
