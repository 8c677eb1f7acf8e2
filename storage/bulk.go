package storage

import (
	"bytes"
	"encoding/binary"
	"maps"
	"slices"

	"github.com/cockroachdb/pebble/objstorage/objstorageprovider"
	"github.com/cockroachdb/pebble/sstable"

	"github.com/eddydb/eddy/sql/schema"
)

// tableFileSize is that of the files that Pebble writes itself.
const tableFileSize = 2 << 20

// isBulkKey tells users' rows and index entries from the keys whose writes the pipeline and its listeners must see one by one.
func isBulkKey(key []byte) bool {
	return isDataKey(key) && len(key) > PrefixLength && schema.ID(binary.BigEndian.Uint32(key[1:])) != schema.Shared
}

// tableFiles writes keys, in order, to scratch files that Pebble can take in as they are.
type tableFiles struct {
	folder *folder
	paths  []string
	open   *sstable.Writer // nil between files
}

func (t *tableFiles) writer() (*sstable.Writer, error) {
	if t.open != nil && t.open.EstimatedSize() < tableFileSize {
		return t.open, nil
	}
	if err := t.cut(); err != nil {
		return nil, err
	}
	path, err := t.folder.newScratchPath()
	if err != nil {
		return nil, err
	}
	file, err := t.folder.disk.Create(path)
	if err != nil {
		return nil, scratchError(err)
	}
	options := t.folder.options.MakeWriterOptions(0, t.folder.options.FormatMajorVersion.MaxTableFormat())
	options.Parallelism = true
	t.paths = append(t.paths, path)
	t.open = sstable.NewWriter(objstorageprovider.NewFileWritable(file), options)
	return t.open, nil
}

// put deletes the key if value is nil.
func (t *tableFiles) put(key, value []byte) error {
	w, err := t.writer()
	if err != nil {
		return err
	}
	if value == nil {
		return scratchError(w.Delete(key))
	}
	return scratchError(w.Set(key, value))
}

func (t *tableFiles) drop(span Span) error {
	w, err := t.writer()
	if err != nil {
		return err
	}
	return scratchError(w.DeleteRange(span.Start, span.End))
}

// cut ends a file, and syncs it.
func (t *tableFiles) cut() error {
	if t.open == nil {
		return nil
	}
	defer func() { t.open = nil }()
	return scratchError(t.open.Close())
}

// discard removes the files that Pebble has not taken. The next start removes any that it cannot.
func (t *tableFiles) discard() {
	_ = t.cut()
	for _, path := range t.paths {
		_ = t.folder.disk.Remove(path)
	}
}

// bulk is the rows and index entries of a large commit, as files. They skip the write-ahead log and the
// memtable and, outside a cluster, hold up no other commit, since their transaction writes them.
type bulk struct {
	tableFiles
	// last is the last key of each index, in order. No file has keys of two.
	last [][]byte
	// current is the position in last of the index that is being added to.
	current int
	// addedRows counts, by index, the rows that are not in the commit's Writes.
	addedRows map[indexPrefix]int64
}

func newBulk(in *folder, addedRows map[indexPrefix]int64) *bulk {
	return &bulk{tableFiles: tableFiles{folder: in}, addedRows: addedRows}
}

// add takes one index after another, and the keys of each in order.
func (b *bulk) add(key, value []byte) error {
	if len(b.last) == 0 || indexPrefix(b.last[b.current]) != indexPrefix(key) {
		if err := b.cut(); err != nil {
			return err
		}
		b.current, _ = slices.BinarySearchFunc(b.last, key, bytes.Compare)
		b.last = slices.Insert(b.last, b.current, nil)
	}
	last := &b.last[b.current]
	*last = append((*last)[:0], key...)
	return b.put(key, value)
}

// discard does nothing for nil.
func (b *bulk) discard() {
	if b != nil {
		b.tableFiles.discard()
	}
}

// eachBulk visits, in order, the writes to keys that are isBulkKey.
func (p writeBuffer) eachBulk(visit visitor) error {
	indexes := map[indexPrefix]spilledIndex{}
	if p.spilled != nil {
		maps.Copy(indexes, p.spilled.indexes)
	}
	for from := []byte{dataTag}; from != nil; {
		span := Span{from, PrefixEnd([]byte{dataTag})}
		from = nil
		p.eachRecent(span, false, func(w Write) bool {
			if isBulkKey(w.Key) {
				indexes[indexPrefix(w.Key)] = spilledIndex{}
				from = PrefixEnd(w.Key[:PrefixLength])
			}
			return from == nil
		})
	}
	for _, index := range slices.SortedFunc(maps.Keys(indexes), func(a, b indexPrefix) int { return bytes.Compare(a[:], b[:]) }) {
		if err := p.scan(Span{append(index[:], 0), PrefixEnd(index[:])}, false, visit); err != nil {
			return err
		}
	}
	return nil
}

// has reports whether a key of the commit is in the files.
func (b *bulk) has(key []byte) bool { return isBulkKey(key) && b.hasIndex(key) }

func (b *bulk) hasIndex(key []byte) bool {
	byIndex := func(a, b []byte) int { return bytes.Compare(a[:PrefixLength], b[:PrefixLength]) }
	_, found := slices.BinarySearchFunc(b.last, key, byIndex)
	return found
}

// ingest applies the files and the rest of their commit, atomically and durably. Of writes to one key, the last counts.
func (b *bulk) ingest(dropped []Span, rest []Write) error {
	type step struct {
		key []byte
		do  func() error
	}
	steps := []step{{nil, b.cut}}
	for _, w := range slices.Backward(rest) {
		steps = append(steps, step{w.Key, func() error { return b.put(w.Key, w.Value) }})
	}
	for _, span := range (&ReadSet{spans: slices.Clone(dropped)}).Spans() {
		steps = append(steps, step{span.Start, func() error { return b.drop(span) }})
	}
	for _, last := range append(b.last, []byte{0xff}) { // files must not overlap
		steps = append(steps, step{last, b.cut})
	}
	slices.SortStableFunc(steps, func(a, b step) int { return bytes.Compare(a.key, b.key) })
	for _, step := range slices.CompactFunc(steps, func(a, b step) bool { return bytes.Equal(a.key, b.key) }) {
		if err := step.do(); err != nil {
			return err
		}
	}
	return b.folder.db.Ingest(b.paths)
}
