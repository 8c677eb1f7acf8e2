package storage

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

// A database's change log takes these IDs, after the two of schema.Changes.
//
//	d database changes seq          an event
//	d database head                 LogHead
//	d database tail                 LogTail, as JSON
//	d database layouts digest       a Layout, as JSON
//	d database missed schema name   the last UncapturedChange of the tables that have had a name
//	d database grants table         the schema.Access with which a table was dropped, as JSON
//	d database capture              a reader's position
const (
	logHeadID = schema.LogIDs + 2 + iota
	logTailID
	logLayoutsID
	logMissedID
	logGrantsID
)

// Op is the kind of an event.
type Op uint8

// The kinds of event.
const (
	Insert Op = iota
	Update
	Delete
	Truncate
)

func (op Op) String() string { return [...]string{"insert", "update", "delete", "truncate"}[op] }

// Event is a record of the log. Its slices last only for the call that lends it.
type Event struct {
	Seq, CommitSeq int64
	// Time is that of the commit, in microseconds since 1970.
	Time int64
	// Offset is the bytes of all earlier events, trimmed or not.
	Offset int64
	Op     Op
	// Last marks the last event of a commit.
	Last bool
	// Table describes New, and OldTable describes Old. They differ only where DDL has converted the row.
	Table, OldTable *Layout
	Role, Actor     []byte
	// Old and New are stored rows, or empty.
	Old, New []byte
}

// Narrow gives the event another kind, and leaves out the row that this has not.
func (e *Event) Narrow(op Op) {
	e.Op = op
	switch op {
	case Insert:
		e.Old = nil
	case Delete:
		e.New = nil
	}
}

// Layout is what a table was when an event was written.
type Layout struct {
	schema.Header
	schema.Access
	Columns []schema.Column `json:"columns"`
	// Key has the position of each column of the primary key.
	Key []int `json:"key,omitempty"`
	// Readers are the roles that could read the table, in order. Format 1 did not record them.
	Readers []schema.ID `json:"readers,omitempty"`

	decoder *RowDecoder
}

// Decode returns a stored row's values, in dst if that has room.
func (l *Layout) Decode(dst []types.Value, row []byte) []types.Value {
	dst = append(dst[:0], make([]types.Value, len(l.Columns))...)
	l.decoder.Decode(dst, row)
	return dst
}

// digest identifies a Layout by its contents.
type digest [8]byte

func encodeLayout(table *schema.Table, readers []schema.ID) (digest, []byte) {
	layout := Layout{Header: table.Header, Access: table.Access, Columns: table.Columns, Readers: readers}
	for _, column := range table.Primary().Columns {
		layout.Key = append(layout.Key, table.Ordinal(column.ID))
	}
	encoded, _ := json.Marshal(layout) // as the table's own definition was
	sum := sha256.Sum256(encoded)
	return digest(sum[:len(digest{})]), encoded
}

func decodeLayout(encoded []byte) (*Layout, error) {
	var layout Layout
	if err := json.Unmarshal(encoded, &layout); err != nil {
		return nil, fmt.Errorf("layout of a logged table: %w", err)
	}
	layout.decoder = NewWholeRowDecoder(&schema.Table{Columns: layout.Columns})
	return &layout, nil
}

func layoutKey(database schema.ID, id digest) []byte {
	return append(AppendPrefix(nil, database, logLayoutsID), id[:]...)
}

func lastGrantsKey(table schema.Header) []byte {
	return binary.BigEndian.AppendUint32(AppendPrefix(nil, table.Database, logGrantsID), uint32(table.ID))
}

func uncapturedKey(table schema.Name) []byte {
	return appendStrings(AppendPrefix(nil, table.Database, logMissedID), []byte(table.Schema), []byte(table.Name))
}

// UncapturedChange is a change that was not captured. Of those between two events, only the first need be stored.
type UncapturedChange struct {
	// Event is the latest that there was after its Commit.
	Event, Commit int64
}

func (c UncapturedChange) encode() []byte {
	return binary.BigEndian.AppendUint64(encodeInt(c.Event), uint64(c.Commit))
}

func appendEventKey(dst []byte, database schema.ID, seq int64) []byte {
	return types.Int8.Order.AppendKey(AppendPrefix(dst, database, schema.Changes.Primary().ID), types.NewInt(seq))
}

// eventSpan returns the keys of the events after one seq, up to and including another.
func eventSpan(database schema.ID, after, through int64) Span {
	return Span{PrefixEnd(appendEventKey(nil, database, after)), PrefixEnd(appendEventKey(nil, database, through))}
}

// The flags that share a record's first byte with its Op.
const lastFlag, convertedFlag = 0x80, 0x40

// appendEvent appends a record: op and flags, the layout, that of the old row if it is another,
// four numbers and four strings.
func appendEvent(dst []byte, e *Event, layout, oldLayout digest) []byte {
	first := len(dst)
	dst = append(dst, byte(e.Op))
	dst = append(dst, layout[:]...)
	if e.Last {
		dst[first] |= lastFlag
	}
	if oldLayout != layout {
		dst[first] |= convertedFlag
		dst = append(dst, oldLayout[:]...)
	}
	for _, n := range [...]int64{e.Seq, e.CommitSeq, e.Time, e.Offset} {
		dst = binary.AppendUvarint(dst, uint64(n))
	}
	return appendStrings(dst, e.Role, e.Actor, e.Old, e.New)
}

// decodeEvent fills all of e but its tables.
func decodeEvent(e *Event, record []byte) (layout, oldLayout digest) {
	first := record[0]
	e.Op = Op(first &^ (lastFlag | convertedFlag))
	e.Last = first&lastFlag != 0
	record = record[1+copy(layout[:], record[1:]):]
	oldLayout = layout
	if first&convertedFlag != 0 {
		record = record[copy(oldLayout[:], record):]
	}
	for _, field := range [...]*int64{&e.Seq, &e.CommitSeq, &e.Time, &e.Offset} {
		n, width := binary.Uvarint(record)
		*field, record = int64(n), record[width:]
	}
	decodeStrings(record, &e.Role, &e.Actor, &e.Old, &e.New)
	return layout, oldLayout
}

func appendStrings(dst []byte, texts ...[]byte) []byte {
	for _, text := range texts {
		dst = binary.AppendUvarint(dst, uint64(len(text)))
		dst = append(dst, text...)
	}
	return dst
}

// decodeStrings points each of texts into data.
func decodeStrings(data []byte, texts ...*[]byte) {
	for _, text := range texts {
		length, width := binary.Uvarint(data)
		data = data[width:]
		*text, data = data[:length], data[length:]
	}
}

// LogHead is the end of a log at which it grows.
type LogHead struct {
	// Latest is the seq of the last event, and Bytes the size of all there have been.
	Latest, Bytes int64
	// Cleared is the last event that DISABLE CDC has given up.
	Cleared int64
}

func (h LogHead) encode() []byte {
	encoded := make([]byte, 0, 24)
	for _, n := range [...]int64{h.Latest, h.Bytes, h.Cleared} {
		encoded = binary.BigEndian.AppendUint64(encoded, uint64(n))
	}
	return encoded
}

// LogTail is the end of a log at which it is trimmed.
type LogTail struct {
	// Trimmed is the seq of the last event that is gone.
	Trimmed int64 `json:"trimmed"`
	// Tables says the same for each table, so a reader can tell if it has lost anything.
	Tables []TrimmedTable `json:"tables"`
	// Forgotten is the last trimmed event of the tables that Tables no longer lists.
	Forgotten int64 `json:"forgotten,omitempty"`
	// Skipped has an entry for each restore.
	Skipped []SkippedEvents `json:"skipped,omitempty"`
}

// SkippedEvents is the numbers after one seq, up to and including another, that a restore has left out.
type SkippedEvents struct {
	After   int64 `json:"after"`
	Through int64 `json:"through"`
}

// Between counts the events that have been written after one seq, up to and including another.
func (t *LogTail) Between(after, through int64) int64 {
	events := through - after
	for _, skipped := range t.Skipped {
		events -= max(0, min(through, skipped.Through)-max(after, skipped.After))
	}
	return events
}

// TrimmedTable is the last event of a table that is gone.
type TrimmedTable struct {
	schema.Header
	Trimmed   int64 `json:"trimmed"`
	CommitSeq int64 `json:"commit_seq"`
}
