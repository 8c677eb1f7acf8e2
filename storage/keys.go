package storage

import (
	"bytes"
	"encoding/binary"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

// The key space. Numbers are big-endian.
//
//	m                               the last commit's number, time, entry in the cluster's log and reserved numbers
//	f                               the format that the data has been upgraded to
//	h                               present from a restore until its sinks and tasks have been paused
//	n rows                          the number of rows whose keys have that prefix
//	c object                        an object's definition
//	d database counter              the furthest value that may have been used
//	d database watch                the last commit that the watch saw
//	d database index columns        a row, or a unique index's entry
//	d database index columns row    any other entry
//
// The value of an entry is its row's key, without the prefix. The keys of the change
// log are in log_format.go.
const (
	metaTag    = 'm'
	catalogTag = 'c'
	dataTag    = 'd'
	sizeTag    = 'n'
	formatTag  = 'f'
	holdTag    = 'h'
	// unsyncedTag is never stored. See markAfterUnsynced.
	unsyncedTag = 'u'

	// PrefixLength is the length of a data key's tag, database and ID.
	PrefixLength = 9
)

var metaKey = []byte{metaTag}

func isDataKey(key []byte) bool { return len(key) >= PrefixLength && key[0] == dataTag }

func catalogKey(id schema.ID) []byte {
	return binary.BigEndian.AppendUint32([]byte{catalogTag}, uint32(id))
}

// IsObjectLock tells the name of a lock on a table or another object from that of one on a key.
func IsObjectLock(name string) bool { return name[0] == catalogTag }

// LockedObject returns the object of a name that IsObjectLock.
func LockedObject(name string) schema.ID { return catalogID([]byte(name)) }

func catalogID(key []byte) schema.ID { return schema.ID(binary.BigEndian.Uint32(key[1:])) }

// AppendPrefix appends the start of all keys that belong to id.
func AppendPrefix(dst []byte, database, id schema.ID) []byte {
	dst = binary.BigEndian.AppendUint32(append(dst, dataTag), uint32(database))
	return binary.BigEndian.AppendUint32(dst, uint32(id))
}

// AppendKeyColumn appends one column of an index's key. order is the table's KeyOrder for it.
func AppendKeyColumn(dst []byte, column schema.IndexColumn, order types.Order, v types.Value) []byte {
	start := len(dst)
	dst = order.AppendKey(dst, v)
	if column.NullsLow && v.IsNull() {
		dst[start] = types.KeyPresent - 1
	}
	if column.Descending {
		types.InvertKey(dst[start:])
	}
	return dst
}

// Span is the keys from Start up to but not including End.
type Span struct{ Start, End []byte }

// PrefixSpan returns the keys that start with prefix.
func PrefixSpan(prefix []byte) Span { return Span{prefix, PrefixEnd(prefix)} }

// IDSpan returns the keys that belong to an index, or to another of a database's IDs.
func IDSpan(database, id schema.ID) Span { return PrefixSpan(AppendPrefix(nil, database, id)) }

// RowSpan returns the keys of a table's rows.
func RowSpan(table *schema.Table) Span { return IDSpan(table.Database, table.Primary().ID) }

// PrefixEnd returns the first key after all that start with prefix.
func PrefixEnd(prefix []byte) []byte {
	end := bytes.Clone(prefix)
	for end[len(end)-1] == 0xff { // stops at the tag, if not before
		end = end[:len(end)-1]
	}
	end[len(end)-1]++
	return end
}

// Contains reports whether key is in the span.
func (s Span) Contains(key []byte) bool {
	return bytes.Compare(s.Start, key) <= 0 && bytes.Compare(key, s.End) < 0
}

func (s Span) isEmpty() bool { return bytes.Compare(s.Start, s.End) >= 0 }

// Overlaps reports whether the spans share a key.
func (s Span) Overlaps(other Span) bool {
	return bytes.Compare(s.Start, other.End) < 0 && bytes.Compare(other.Start, s.End) < 0
}
