package incremental

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/btree"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/storage"
)

const (
	// An index is built once searches have read in vain as many rows as scansBeforeIndexing
	// scans of its table would, and at least minWastedRows rows.
	scansBeforeIndexing, minWastedRows = 2, 64
	// indexEntrySize estimates an entry's memory beyond its row's key.
	indexEntrySize = 48
	// indexChunk is how many entries are read at a time, with the Router's mutex held.
	indexChunk = 128
)

// index is a hash index in memory that stands in for one which a table lacks. All States that search by a
// route's keys share it, even though they read different snapshots: it has an entry for every version of a
// row within the Router's history, and a reader looks each row up in its own snapshot and tests it.
type index struct {
	router  *Router
	entries *btree.BTreeG[indexEntry]
	bytes   int
	// built is the commit at which the table was read. Until ready is set, entries has only the changes around it.
	built int64
	ready bool
}

type indexEntry struct {
	hash     uint64
	row      string // its key, without the prefix
	versions int32
}

func compareEntries(a, b indexEntry) int {
	if a.hash != b.hash {
		return cmp.Compare(a.hash, b.hash)
	}
	return strings.Compare(a.row, b.row)
}

func newEntries() *btree.BTreeG[indexEntry] {
	return btree.NewBTreeGOptions(func(a, b indexEntry) bool { return compareEntries(a, b) < 0 }, btree.Options{NoLocks: true})
}

// follow is called when a batch enters the history, with +1 to count its added
// rows, and when it leaves, with -1 to discount its removed rows.
func (x *index) follow(b *batch, weight int) { x.count(b, weight, int32(weight)) }

// count adds versions to the entries of a batch's rows that have a weight.
func (x *index) count(b *batch, weight int, versions int32) {
	for _, row := range b.rows {
		if row.weight == weight {
			x.add(indexEntry{b.hash, string(row.key[storage.PrefixLength:]), versions})
		}
	}
}

func (x *index) add(e indexEntry) {
	old, found := x.entries.Get(e)
	e.versions += old.versions
	if e.versions == 0 {
		x.entries.Delete(e)
		x.grow(-len(e.row) - indexEntrySize)
		return
	}
	x.entries.Set(e)
	if !found {
		x.grow(len(e.row) + indexEntrySize)
	}
}

func (x *index) grow(bytes int) {
	x.bytes += bytes
	x.router.budget.Grow(bytes)
}

// dropIndex detaches the index from its route. Searches that are reading it can finish.
func (r *route) dropIndex() {
	r.wastedRows.Store(0)
	if r.index != nil {
		r.index.grow(-r.index.bytes)
		r.index = nil
	}
}

// each visits the keys of the rows that may have a hash at a commit after since.
func (x *index) each(hash uint64, reverse bool, since int64, visit func(row string) error) error {
	from := indexEntry{hash: hash}
	walk := x.entries.Ascend
	if reverse {
		from = indexEntry{hash: hash + 1}
		walk = x.entries.Descend
	}
	var rows []string
	for {
		x.router.mu.Lock()
		rows = rows[:0]
		walk(from, func(e indexEntry) bool {
			if e.hash == hash && (e.row != from.row || e.hash != from.hash) {
				rows = append(rows, e.row)
			}
			return e.hash == hash && len(rows) < indexChunk
		})
		fellBehind := x.router.historyStart > since
		x.router.mu.Unlock()
		if fellBehind {
			return ErrReload
		}
		for _, row := range rows {
			if err := visit(row); err != nil {
				return err
			}
		}
		if len(rows) < indexChunk {
			return nil
		}
		from = indexEntry{hash: hash, row: rows[len(rows)-1]}
	}
}

// indexOf returns a route's index, which it builds if that is due, or nil.
func (r *Router) indexOf(run *run, route *route) (*index, error) {
	x, build := r.claimIndex(run, route)
	if !build {
		return x, nil
	}
	var entries *btree.BTreeG[indexEntry]
	var bytes int
	defer func() { r.completeIndex(route, x, entries, bytes) }()
	var rows []indexEntry
	classify := route.newClassifier()
	size := 0
	err := run.after.Scan(storage.RowSpan(route.table), false, func(key, stored []byte) error {
		rows = append(rows, indexEntry{classify(stored).hash, string(key[storage.PrefixLength:]), 1})
		size += len(key) - storage.PrefixLength + indexEntrySize
		return run.Step()
	})
	if err != nil {
		return nil, err
	}
	slices.SortFunc(rows, compareEntries)
	entries = newEntries()
	bytes = size
	for _, e := range rows {
		entries.Load(e)
	}
	return nil, nil // the next search has it
}

// claimIndex returns an index to read, or a new one that the caller is to build, or nil.
func (r *Router) claimIndex(run *run, route *route) (_ *index, build bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case max(r.historyStart, r.resumed[route.table.ID], r.resumed[schema.AnyTable]) > run.since:
		return nil, false
	case route.index != nil && route.index.ready:
		return route.index, false
	case route.index != nil || route.wastedRows.Load() < minWastedRows:
		return nil, false
	}
	rows := r.rowCount(route.table)
	if route.wastedRows.Load() < scansBeforeIndexing*rows || r.budget.Admit(int(2*rows*indexEntrySize)) != nil {
		return nil, false
	}
	r.activate(route)
	if slices.ContainsFunc(route.recent[everywhere.hash], func(b *batch) bool { return b.unknownRows }) {
		return nil, false
	}
	x := &index{router: r, entries: newEntries(), built: run.after.Seq()}
	for _, batches := range route.recent {
		for _, b := range batches {
			if b.seq > x.built {
				x.count(b, +1, 1)
			} else {
				x.count(b, -1, 1)
			}
		}
	}
	route.index = x
	return x, true
}

// completeIndex makes a claimed index ready. entries is nil if the table could not be read.
func (r *Router) completeIndex(route *route, x *index, entries *btree.BTreeG[indexEntry], bytes int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if route.index != x {
		return
	}
	if entries == nil {
		route.dropIndex()
		return
	}
	changes := x.entries
	x.entries = entries
	x.ready = true
	x.grow(bytes - x.bytes)
	for e := range changes.Scan {
		x.add(e)
	}
}
