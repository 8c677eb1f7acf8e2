package incremental

import (
	"encoding/binary"
	"iter"
	"strings"
	"unsafe"

	"github.com/tidwall/btree"

	"github.com/eddydb/eddy/executor"
	"github.com/eddydb/eddy/sql/types"
)

// Row is values as types.AppendStoredRow writes them. Two rows are the same only if a
// client would see them so: 1.0 is not 1.00.
type Row string

// RowOverhead estimates what a held row takes beyond its bytes.
const RowOverhead = 32

// Values appends a row's values to dst.
func (r Row) Values(dst []types.Value) []types.Value {
	for rest := string(r); rest != ""; {
		var v types.Value
		v, rest = types.DecodeShared(rest)
		dst = append(dst, v)
	}
	return dst
}

// bytesOf and stringOf share memory with their argument, which nobody may modify meanwhile.
func bytesOf(s string) []byte  { return unsafe.Slice(unsafe.StringData(s), len(s)) }
func stringOf(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

func (r *run) appendRow(dst []byte, columns executor.Layout) []byte {
	for _, column := range columns {
		dst = types.AppendStored(dst, r.slots[column])
	}
	return dst
}

// encode returns the current values of columns.
func (r *run) encode(columns executor.Layout) string {
	r.buffer = r.appendRow(r.buffer[:0], columns)
	return string(r.buffer)
}

func (r *run) decode(columns executor.Layout, row string) {
	for _, column := range columns {
		r.slots[column], row = types.DecodeShared(row)
	}
}

// An entry is a position, a row, and the length of the position. Entries sort by position.
const entryTrailer = 4

func (r *run) entry(position string, columns executor.Layout) string {
	r.buffer = sealEntry(r.appendRow(append(r.buffer[:0], position...), columns), len(position))
	return string(r.buffer)
}

func sealEntry(entry []byte, position int) []byte {
	return binary.LittleEndian.AppendUint32(entry, uint32(position))
}

func splitEntry(entry string) (position, row string) {
	end := len(entry) - entryTrailer
	length := binary.LittleEndian.Uint32(bytesOf(entry[end:]))
	return entry[:length], entry[length:end]
}

// bag counts copies of strings, in order. In a change, a count may be negative.
type bag struct{ btree.Map[string, int] }

// add returns by how many bytes the bag grew.
func (b *bag) add(item string, weight int) (growth int) {
	copies, found := b.Get(item)
	copies += weight
	if copies == 0 {
		b.Delete(item)
		return -len(item) - RowOverhead
	}
	b.Set(item, copies)
	if found {
		return 0
	}
	return len(item) + RowOverhead
}

func (b *bag) all() iter.Seq2[string, int] { return b.Scan }

// under yields the items that start with prefix.
func (b *bag) under(prefix string) iter.Seq2[string, int] {
	return func(yield func(string, int) bool) {
		b.Ascend(prefix, func(item string, copies int) bool { return strings.HasPrefix(item, prefix) && yield(item, copies) })
	}
}

// first returns the least item that starts with prefix.
func (b *bag) first(prefix string) (_ string, found bool) {
	for item := range b.under(prefix) {
		return item, true
	}
	return "", false
}

// sortedSet is entries, no two of which have one position.
type sortedSet = btree.Set[string]

// gather sums what produce yields, each row as encode gives it.
func (r *run) gather(produce func(*run, emitter) error, encode func() (string, error)) (*bag, error) {
	sum := &bag{}
	return sum, produce(r, func(weight int) error {
		item, err := encode()
		if err != nil {
			return err
		}
		r.transient += sum.add(item, weight)
		return r.check()
	})
}

func (r *run) gatherRows(produce func(*run, emitter) error, columns executor.Layout) (*bag, error) {
	return r.gather(produce, func() (string, error) { return r.encode(columns), nil })
}

// release takes a bag from gather off the run's transient memory. It matters only where one run gathers many.
func (r *run) release(rows *bag) {
	for item := range rows.all() {
		r.transient -= len(item) + RowOverhead
	}
}

// replay emits the rows of a bag.
func (r *run) replay(rows *bag, columns executor.Layout, emit emitter) (err error) {
	rows.Scan(func(row string, weight int) bool {
		r.decode(columns, row)
		err = emit(weight)
		return err == nil
	})
	return err
}
