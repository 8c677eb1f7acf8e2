package storage

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// ClearLog gives up, at the commit, the events in a database's log.
func (tx *Tx) ClearLog(database schema.ID) { tx.cleared = append(tx.cleared, database) }

// TrimLog removes the events after one seq up to tail.Trimmed. Only one transaction
// may do so at a time.
func (tx *Tx) TrimLog(database schema.ID, after int64, tail LogTail) error {
	encoded, err := json.Marshal(tail)
	if err != nil {
		return err
	}
	tx.dropped = append(tx.dropped, eventSpan(database, after, tail.Trimmed))
	tx.emptied = append(tx.emptied, schema.Changes.ID)
	return tx.Write(Write{Key: AppendPrefix(nil, database, logTailID), Value: encoded})
}

// PositionKey is the key to lock for SetPosition.
func PositionKey(reader *schema.Capture) []byte { return AppendPrefix(nil, reader.Database, reader.ID) }

// SetPosition stores the last event that a reader has acknowledged. A new reader that
// is given none starts with the events of its own commit.
func (tx *Tx) SetPosition(reader *schema.Capture, seq int64) error {
	tx.repositioned = true
	return tx.Write(Write{Key: PositionKey(reader), Value: encodeInt(seq)})
}

// logWriter is the pipeline's part in the logs.
type logWriter struct {
	heads  map[schema.ID]LogHead // by database, once read
	policy *logPolicy            // of the last commit
}

// logAppend is what one commit adds to the logs.
type logAppend struct {
	*logPolicy
	store    *Store
	proposal *proposal
	commit   *Commit
	// entries has one as a rule, since only an upgrade writes to several databases.
	entries []*logEntry
	writes  []Write
}

// logEntry is what one commit adds to one database's log.
type logEntry struct {
	database   schema.ID
	head, next LogHead
	events     int64
	// tables have changed, whether or not they are captured.
	tables []*loggedTable
}

var errCaptureBegan = sqlerr.New(sqlerr.SerializationFailure, "capture of a table began as a change to its definition was committing").
	WithHint("The transaction might succeed if retried.")

// log adds a numbered commit's events to its write set. If it fails, the logs are as they were.
func (s *Store) log(p *proposal, commit *Commit, before *schema.Catalog) error {
	w := &p.term.logWriter
	if w.policy == nil || w.policy.before != before || w.policy.after != commit.Catalog {
		w.policy = newLogPolicy(before, commit.Catalog, p.postponed)
	}
	a := logAppend{logPolicy: w.policy, store: s, proposal: p, commit: commit}
	if err := a.countChanges(); err != nil {
		return err
	}
	if err := a.addEvents(); err != nil {
		return err
	}
	if err := a.followCatalog(); err != nil {
		return err
	}
	for _, database := range p.cleared {
		entry, err := a.entry(database)
		if err != nil {
			return err
		}
		entry.next.Cleared = entry.next.Latest
		commit.notify = append(commit.notify, schema.Changes.ID)
	}
	for _, entry := range a.entries {
		a.finish(entry)
		w.heads[entry.database] = entry.next
	}
	commit.add(a.writes)
	return nil
}

func (a *logAppend) entry(database schema.ID) (*logEntry, error) {
	for _, entry := range a.entries {
		if entry.database == database {
			return entry, nil
		}
	}
	head, known := a.proposal.term.logWriter.heads[database]
	if !known {
		view := a.store.LatestView()
		defer view.Close()
		var err error
		head, err = view.LogHead(database)
		if err != nil {
			return nil, err
		}
	}
	entry := &logEntry{database: database, head: head, next: head}
	a.entries = append(a.entries, entry)
	return entry, nil
}

// countChanges finds the tables that have changed, and how many events each log gets.
func (a *logAppend) countChanges() error {
	p := a.proposal
	for _, id := range p.unrecorded {
		if table, exists := a.after.Object(id).(*schema.Table); exists {
			if err := a.countUnrecorded(table, errCaptureBegan); err != nil {
				return err
			}
		}
	}
	if spilled := p.own.spilled; spilled != nil {
		for _, table := range spilled.unlogged {
			if err := a.countUnrecorded(table, errUnlogged(table)); err != nil {
				return err
			}
		}
		for _, from := range spilled.changes.origins {
			if err := a.count(a.table(from.origin), from.count); err != nil {
				return err
			}
		}
	}
	for change := range p.rowChanges.all {
		if err := a.count(a.table(change.origin), 1); err != nil {
			return err
		}
	}
	return nil
}

// countUnrecorded takes a table whose changes are not at hand, and refuses the commit if they are wanted.
func (a *logAppend) countUnrecorded(table *schema.Table, refusal error) error {
	logged := a.table(origin{table: table})
	if logged.captured() {
		return refusal
	}
	return a.count(logged, 0)
}

func (a *logAppend) count(table *loggedTable, changes int64) error {
	entry, err := a.entry(table.Database)
	if err != nil {
		return err
	}
	if !slices.Contains(entry.tables, table) {
		entry.tables = append(entry.tables, table)
	}
	if table.captured() {
		entry.events += changes
	}
	return nil
}

// addEvents lists the events among the commit's writes or, if the changes have spilled, puts them in its bulk.
func (a *logAppend) addEvents() error {
	p := a.proposal
	put := func(key, value []byte) error {
		a.writes = append(a.writes, Write{Key: key, Value: value})
		return nil
	}
	spilled := p.own.spilled != nil && p.own.spilled.changes.count > 0
	switch {
	case spilled && p.bulk != nil:
		put = p.bulk.add
	case spilled: // in a cluster, they are made again for the record, and measured now
		put = func(_, _ []byte) error { return nil }
	}
	for _, entry := range a.entries {
		if entry.events == 0 {
			continue
		}
		events := eventStream{a.logPolicy, p, a.commit, entry}
		if spilled {
			p.events = append(p.events, events)
			a.commit.DirtySpans = append(a.commit.DirtySpans, IDSpan(entry.database, schema.Changes.Primary().ID))
		} else {
			a.writes = slices.Grow(a.writes, int(entry.events)+1)
		}
		var err error
		entry.next, err = events.each(put)
		if err != nil {
			return err
		}
	}
	if spilled && p.bulk != nil {
		return p.bulk.cut()
	}
	return nil
}

// eventStream is the events that a commit adds to one log.
type eventStream struct {
	policy   *logPolicy
	proposal *proposal
	commit   *Commit
	entry    *logEntry
}

// each gives put the events' keys and records, which it may keep, and returns the head that follows them.
func (s eventStream) each(put visitor) (LogHead, error) {
	const headerSize = 72 // enough for a key and the fixed part of a record, as a rule
	head := s.entry.head
	last := head.Latest + s.entry.events
	err := s.proposal.eachChange(func(change rowChange) error {
		table := s.policy.table(change.origin)
		if !table.captured() || table.Database != s.entry.database {
			return nil
		}
		head.Latest++
		event := Event{
			Seq: head.Latest, CommitSeq: s.commit.Seq, Time: s.commit.Time.UnixMicro(), Offset: head.Bytes,
			Op: change.op, Last: head.Latest == last,
			Role: change.author.Role, Actor: change.author.Actor, Old: change.old, New: change.new,
		}
		size := headerSize + len(event.Role) + len(event.Actor) + len(event.Old) + len(event.New)
		key := appendEventKey(make([]byte, 0, size), table.Database, event.Seq)
		both := appendEvent(key, &event, table.layout, table.former)
		head.Bytes += int64(len(both))
		return put(both[:len(key):len(key)], both[len(key):])
	})
	return head, err
}

// followCatalog gives new readers their positions, and keeps the grants of dropped tables.
func (a *logAppend) followCatalog() error {
	if a.after == a.before {
		return nil
	}
	lastDefined := map[schema.ID]*schema.Table{}
	for _, change := range a.proposal.definitions {
		if table, ok := change.Object.(*schema.Table); ok {
			lastDefined[change.ID] = table
		}
	}
	for _, w := range a.commit.Within(catalogSpan) {
		id := catalogID(w.Key)
		var err error
		if reader, ok := a.after.Object(id).(*schema.Capture); ok && w.Old == nil && reader.Retention == nil {
			err = a.placeReader(reader)
		} else if table, ok := a.before.Object(id).(*schema.Table); ok && w.Value == nil {
			err = a.keepGrants(cmp.Or(lastDefined[id], table))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (a *logAppend) placeReader(reader *schema.Capture) error {
	if len(a.commit.Within(PrefixSpan(PositionKey(reader)))) > 0 {
		return nil
	}
	entry, err := a.entry(reader.Database)
	if err != nil {
		return err
	}
	position := entry.head.Latest
	if a.captures.Object(reader.ID) == nil { // it is postponed
		position = entry.next.Latest
	}
	a.writes = append(a.writes, Write{Key: PositionKey(reader), Value: encodeInt(position)})
	a.commit.notify = append(a.commit.notify, schema.Changes.ID)
	return nil
}

func (a *logAppend) keepGrants(dropped *schema.Table) error {
	if !a.outlastsCommit(dropped) {
		return nil
	}
	entry, err := a.entry(dropped.Database)
	if err != nil || entry.next.Latest == 0 {
		return err
	}
	encoded, err := json.Marshal(dropped.Access)
	a.writes = append(a.writes, Write{Key: lastGrantsKey(dropped.Header), Value: encoded})
	return err
}

// outlastsCommit reports whether a table belongs to a log that is still there after the commit.
func (a *logAppend) outlastsCommit(table *schema.Table) bool {
	return !table.Temporary() && a.after.Object(table.Database) != nil
}

// finish adds an entry's head, and what the log must know of its tables. Nothing may fail after it.
func (a *logAppend) finish(entry *logEntry) {
	if entry.next != entry.head {
		a.writes = append(a.writes, Write{Key: AppendPrefix(nil, entry.database, logHeadID), Value: entry.next.encode()})
	}
	for _, table := range entry.tables {
		switch {
		case table.captured() && a.commit.notify == nil:
			a.commit.notify = table.notify
		case table.captured():
			a.commit.notify = append(a.commit.notify, table.notify...)
		case table.uncapturedAt != entry.next.Latest && a.outlastsCommit(table.Table):
			uncaptured := UncapturedChange{Event: entry.next.Latest, Commit: a.commit.Seq}
			a.writes = append(a.writes, Write{Key: uncapturedKey(table.Name), Value: uncaptured.encode()})
			table.uncapturedAt = uncaptured.Event
		}
		a.writes = append(a.writes, table.unstored...)
		table.unstored = nil
	}
}

// add merges in writes to keys that the set does not have. Those to one key must be alike.
func (w *WriteSet) add(writes []Write) {
	if len(writes) == 0 {
		return
	}
	byKey := func(a, b Write) int { return bytes.Compare(a.Key, b.Key) }
	slices.SortFunc(writes, byKey)
	writes = slices.CompactFunc(writes, func(a, b Write) bool { return byKey(a, b) == 0 })
	merged := make([]Write, 0, len(w.Writes)+len(writes))
	for _, write := range writes {
		for len(w.Writes) > 0 && byKey(w.Writes[0], write) < 0 {
			merged = append(merged, w.Writes[0])
			w.Writes = w.Writes[1:]
		}
		merged = append(merged, write)
	}
	w.Writes = append(merged, w.Writes...)
}
