package spill

import (
	"slices"
	"sort"

	"github.com/eddydb/eddy/sql/memory"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

const (
	// cachedPages lets so many readers, such as the edges of window frames, move through a file without evicting each other's page.
	cachedPages = 16
	// A page's decoded rows take between these sizes, unless one row is larger.
	minPageSize = 1 << 10
	maxPageSize = 32 << 10
	// pageEntrySize is the memory of a page in the file's index.
	pageEntrySize = 40
)

// rowFile is a list of rows on disk, written and read in pages.
type rowFile struct {
	space    Space
	memory   memory.Account
	width    int
	pageSize int
	file     *storage.Scratch // nil until the first page is full
	pages    []page
	// tail is the page that is being filled.
	tail decodedPage
	// cache has the pages that were last read, the latest first.
	cache     []decodedPage
	cacheSize int
}

// page says which rows are where in the file.
type page struct {
	first, rows int
	start, end  int64
}

type decodedPage struct {
	first, rows int
	values      []types.Value
	size        int
}

func (p *decodedPage) has(position int) bool { return p.first <= position && position < p.first+p.rows }

func newRowFile(space Space, width int) *rowFile {
	pageSize := min(max(space.Memory.WorkingSet()/cachedPages, minPageSize), maxPageSize)
	return &rowFile{space: space, memory: space.Memory.Account(), width: width, pageSize: pageSize}
}

func (f *rowFile) append(row []types.Value) error {
	size := Footprint(row)
	f.memory.Record(size)
	f.tail.values = append(f.tail.values, row...)
	f.tail.rows++
	f.tail.size += size
	if f.tail.size < f.pageSize {
		return nil
	}
	return f.writeTail()
}

func (f *rowFile) writeTail() error {
	if f.file == nil {
		file, err := f.space.Disk.NewScratch()
		if err != nil {
			return err
		}
		f.file = file
	}
	start := f.file.Size()
	if err := f.file.Append(appendValues(make([]byte, 0, f.tail.size/2), f.tail.values)); err != nil {
		return err
	}
	f.pages = append(f.pages, page{first: f.tail.first, rows: f.tail.rows, start: start, end: f.file.Size()})
	f.memory.Shrink(f.tail.size)
	// The old values are not reused, as callers of at may still have them.
	f.tail = decodedPage{first: f.tail.first + f.tail.rows, values: make([]types.Value, 0, len(f.tail.values))}
	return f.memory.Grow(pageEntrySize)
}

func (f *rowFile) at(position int) ([]types.Value, error) {
	p := &f.tail
	if !p.has(position) {
		if err := f.bringToFront(position); err != nil {
			return nil, err
		}
		p = &f.cache[0]
	}
	start := (position - p.first) * f.width
	return p.values[start : start+f.width], nil
}

// bringToFront makes the page with a row the first of the cache.
func (f *rowFile) bringToFront(position int) error {
	for i := range f.cache {
		if f.cache[i].has(position) {
			found := f.cache[i]
			copy(f.cache[1:], f.cache[:i])
			f.cache[0] = found
			return nil
		}
	}
	decoded, err := f.read(position)
	if err != nil {
		return err
	}
	for len(f.cache) >= cachedPages || f.cacheSize > 2*cachedPages*f.pageSize {
		last := len(f.cache) - 1
		f.cacheSize -= f.cache[last].size
		f.memory.Shrink(f.cache[last].size)
		f.cache = slices.Delete(f.cache, last, last+1)
	}
	f.cache = slices.Insert(f.cache, 0, decoded)
	f.cacheSize += decoded.size
	f.memory.Record(decoded.size)
	return nil
}

func (f *rowFile) read(position int) (decodedPage, error) {
	next := sort.Search(len(f.pages), func(i int) bool { return f.pages[i].first > position })
	p := f.pages[next-1]
	stored := make([]byte, p.end-p.start)
	if err := f.file.Read(stored, p.start); err != nil {
		return decodedPage{}, err
	}
	values := types.DecodeStoredRow(make([]types.Value, 0, p.rows*f.width), stored)
	return decodedPage{first: p.first, rows: p.rows, values: values, size: Footprint(values)}, nil
}

func (f *rowFile) close() {
	discard(f.file)
	f.memory.Release()
}
