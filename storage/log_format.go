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
//	d database capture              a reader's position
const (
	logHeadID = schema.LogIDs + 2 + iota
	logTailID
	logLayoutsID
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
	Last        bool
	Table       *Layout
	Role, Actor []byte
	// Old and New are stored rows, or empty.
	Old, New []byte
}

// Layout is what a table was when an event was written.
type Layout struct {
	schema.Header
	schema.Access
	Columns []schema.Column `json:"columns"`
	// Key has the position of each column of the primary key.
	Key []int `json:"key,omitempty"`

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

func encodeLayout(table *schema.Table) (digest, []byte) {
	layout := Layout{Header: table.Header, Access: table.Access, Columns: table.Columns}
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

func appendEventKey(dst []byte, database schema.ID, seq int64) []byte {
	return types.AppendKey(AppendPrefix(dst, database, schema.Changes.Primary().ID), types.NewInt(seq))
}

// eventSpan returns the keys of the events after one seq, up to and including another.
func eventSpan(database schema.ID, after, through int64) Span {
	return Span{PrefixEnd(appendEventKey(nil, database, after)), PrefixEnd(appendEventKey(nil, database, through))}
}

const lastFlag = 0x80

// appendEvent appends a record: op and flag, layout, four numbers and four strings.
func appendEvent(dst []byte, e *Event, layout digest) []byte {
	if dst = append(dst, byte(e.Op)); e.Last {
		dst[len(dst)-1] |= lastFlag
	}
	dst = append(dst, layout[:]...)
	for _, n := range [...]int64{e.Seq, e.CommitSeq, e.Time, e.Offset} {
		dst = binary.AppendUvarint(dst, uint64(n))
	}
	for _, text := range [...][]byte{e.Role, e.Actor, e.Old, e.New} {
		dst = append(binary.AppendUvarint(dst, uint64(len(text))), text...)
	}
	return dst
}

// decodeEvent fills all of e but its Table.
func decodeEvent(e *Event, record []byte) (layout digest) {
	e.Op, e.Last = Op(record[0]&^lastFlag), record[0]&lastFlag != 0
	record = record[1+copy(layout[:], record[1:]):]
	number := func() int64 {
		n, width := binary.Uvarint(record)
		record = record[width:]
		return int64(n)
	}
	e.Seq, e.CommitSeq, e.Time, e.Offset = number(), number(), number(), number()
	for _, text := range [...]*[]byte{&e.Role, &e.Actor, &e.Old, &e.New} {
		length := number()
		*text, record = record[:length], record[length:]
	}
	return layout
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
