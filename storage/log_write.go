package storage

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/eddydb/eddy/sql/schema"
)

// Author is who makes a change.
type Author struct{ Role, Actor []byte }

var nobody = &Author{}

// Record notes a change to a table, in order, for the log. Whether it is captured is
// decided at the commit. It keeps the stored rows, which are nil where there is none.
func (tx *Tx) Record(table *schema.Table, op Op, before, after []byte) error {
	change := rowChange{table, tx.Author, op, before, after}
	tx.rowChanges.add(change)
	return tx.grow(change.footprint())
}

// ClearLog gives up, at the commit, the events in a database's log.
func (tx *Tx) ClearLog(database schema.ID) { tx.cleared = append(tx.cleared, database) }

// TrimLog removes the events after one seq up to tail.Trimmed. Only one transaction
// may do so at a time.
func (tx *Tx) TrimLog(database schema.ID, after int64, tail LogTail) error {
	encoded, err := json.Marshal(tail)
	if err != nil {
		return err
	}
	tx.dropped, tx.emptied = append(tx.dropped, eventSpan(database, after, tail.Trimmed)), append(tx.emptied, schema.Changes.ID)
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
	heads map[schema.ID]*keyedHead // by database, once read
	// tables says how the changes to each table are logged under catalog.
	catalog *schema.Catalog
	tables  map[*schema.Table]*loggedTable
	// scratch holds the writes of a small logEntry.
	scratch [8]Write
}

type keyedHead struct {
	LogHead
	key []byte
}

type loggedTable struct {
	// notify is the captures that cover it and then the log itself, or nil if it is not
	// logged. Commits share it.
	notify []schema.ID
	layout digest
	// unstored is the layout, until a commit has taken it.
	unstored []byte
}

// logEntry is what one commit adds to one database's log. No commit writes to two.
type logEntry struct {
	database schema.ID
	head     *keyedHead
	writes   []Write
}

// log adds a numbered commit's events to its write set.
func (s *Store) log(p *proposal, commit *Commit, before *schema.Catalog) error {
	w := &p.tenure.logWriter
	if w.catalog != commit.Catalog {
		w.catalog, w.tables = commit.Catalog, map[*schema.Table]*loggedTable{}
	}
	if spilled := p.own.spilled; spilled != nil {
		if i := slices.IndexFunc(spilled.unlogged, func(t *schema.Table) bool { return w.table(t).notify != nil }); i >= 0 {
			return errUnlogged(spilled.unlogged[i])
		}
	}
	captured := p.rowChanges.remaining(func(c rowChange) bool { return w.table(c.table).notify == nil })
	readers := newReaders(commit, before)
	entry := logEntry{writes: w.scratch[:0]}
	switch {
	case len(captured) > 0:
		entry.database = captured[0].table.Database
	case len(readers) > 0:
		entry.database = readers[0].Database
	case len(p.cleared) > 0:
		entry.database = p.cleared[0]
	default:
		return nil
	}
	var err error
	if entry.head, err = w.head(s, entry.database); err != nil {
		return err
	}
	for _, reader := range readers {
		entry.writes = append(entry.writes, Write{Key: PositionKey(reader), Value: encodeInt(entry.head.Latest)})
	}
	w.addEvents(&entry, captured, commit)
	if len(p.cleared) > 0 {
		entry.head.Cleared = entry.head.Latest
	}
	commit.add(append(entry.writes, Write{Key: entry.head.key, Value: entry.head.encode()}))
	clear(w.scratch[:])
	if len(captured) == 0 {
		commit.notify = append(commit.notify, schema.Changes.ID)
	}
	return nil
}

func (w *logWriter) head(s *Store, database schema.ID) (*keyedHead, error) {
	if head := w.heads[database]; head != nil {
		return head, nil
	}
	view := s.LatestView()
	defer view.Close()
	stored, err := view.LogHead(database)
	if err != nil {
		return nil, err
	}
	head := &keyedHead{stored, AppendPrefix(nil, database, logHeadID)}
	w.heads[database] = head
	return head, nil
}

// newReaders returns the readers that a commit defines without giving them a position.
func newReaders(commit *Commit, before *schema.Catalog) (readers []*schema.Capture) {
	if commit.Catalog == before {
		return nil
	}
	for _, w := range commit.Within(catalogSpan) {
		reader, ok := commit.Catalog.Object(catalogID(w.Key)).(*schema.Capture)
		if ok && w.Old == nil && reader.Retention == nil && len(commit.Within(PrefixSpan(PositionKey(reader)))) == 0 {
			readers = append(readers, reader)
		}
	}
	return readers
}

func (w *logWriter) table(table *schema.Table) *loggedTable {
	logged := w.tables[table]
	if logged == nil {
		logged = &loggedTable{}
		for _, capture := range w.catalog.Captures(table.Database) {
			if capture.Covers(table.Header) {
				logged.notify = append(logged.notify, capture.ID)
			}
		}
		if w.tables[table] = logged; logged.notify != nil {
			logged.notify = slices.Clip(append(logged.notify, schema.Changes.ID))
			logged.layout, logged.unstored = encodeLayout(table)
		}
	}
	return logged
}

func (w *logWriter) addEvents(entry *logEntry, changes []rowChange, commit *Commit) {
	const headerSize = 64 // enough for a key and the fixed part of a record, as a rule
	seen := make([]*loggedTable, 0, 4)
	entry.writes = slices.Grow(entry.writes, len(changes)+1)
	for i, change := range changes {
		logged := w.table(change.table)
		if !slices.Contains(seen, logged) {
			if seen = append(seen, logged); commit.notify == nil {
				commit.notify = logged.notify
			} else {
				commit.notify = append(commit.notify, logged.notify...)
			}
		}
		if logged.unstored != nil {
			entry.writes = append(entry.writes, Write{Key: layoutKey(entry.database, logged.layout), Value: logged.unstored})
			logged.unstored = nil
		}
		entry.head.Latest++
		event := Event{
			Seq: entry.head.Latest, CommitSeq: commit.Seq, Time: commit.Time.UnixMicro(), Offset: entry.head.Bytes,
			Op: change.op, Last: i == len(changes)-1, Role: change.author.Role, Actor: change.author.Actor, Old: change.old, New: change.new,
		}
		key := appendEventKey(make([]byte, 0, headerSize+len(event.Role)+len(event.Actor)+len(event.Old)+len(event.New)), entry.database, event.Seq)
		both := appendEvent(key, &event, logged.layout)
		entry.writes = append(entry.writes, Write{Key: both[:len(key):len(key)], Value: both[len(key):]})
		entry.head.Bytes += int64(len(both))
	}
}

// add merges in writes to keys that the set does not have.
func (w *WriteSet) add(writes []Write) {
	byKey := func(a, b Write) int { return bytes.Compare(a.Key, b.Key) }
	slices.SortFunc(writes, byKey)
	merged := make([]Write, 0, len(w.Writes)+len(writes))
	for _, write := range writes {
		for len(w.Writes) > 0 && byKey(w.Writes[0], write) < 0 {
			merged, w.Writes = append(merged, w.Writes[0]), w.Writes[1:]
		}
		merged = append(merged, write)
	}
	w.Writes = append(merged, w.Writes...)
}
