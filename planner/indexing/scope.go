package indexing

import (
	"slices"

	"github.com/eddydb/eddy/sql/types"
)

// scope lets an index on (room, during) find one room's bookings at a time, without reading all of that room's or all at that time.
// The terms of one column are stored a second time, after the values of some others.
type scope struct {
	// columns are compared by equality. They are nil in an index without a scope.
	columns []int
	// searched is the column whose terms follow, or -1.
	searched int
}

// scopedTag is greater than the position of any column.
const scopedTag = 0x80

// scopeOf follows the operators of an exclusion constraint, and otherwise the classes.
func scopeOf(index *Index) scope {
	s := scope{searched: -1}
	for i, key := range index.Columns {
		class := index.inverted[i].class
		switch {
		case key.Excludes == "=" || key.Excludes == "" && class.isScalar:
			s.columns = append(s.columns, i)
		case s.searched >= 0 && index.Columns[s.searched].Excludes != "<>":
		case class.isSpatial || key.Excludes != "":
			s.searched = i
		}
	}
	if s.searched < 0 && !index.Excludes() {
		return scope{searched: -1}
	}
	return s
}

// scopePrefix returns the start of the keys in the scope that has values, of which none is NULL, in its columns.
func (i Index) scopePrefix(values []types.Value) []byte {
	key := append(i.NewKey(), scopedTag)
	for n, column := range i.scope.columns {
		key = i.orders[column].AppendKey(key, values[n])
	}
	return key
}

// scopeValues picks those of the scope's columns from the values of all.
func (i Index) scopeValues(values []types.Value) []types.Value {
	picked := make([]types.Value, len(i.scope.columns))
	for n, column := range i.scope.columns {
		picked[n] = values[column]
	}
	return picked
}

// scopedKeys emits a row's keys in its scope.
func (i Index) scopedKeys(values []types.Value, emit func([]byte)) {
	within := i.scopeValues(values)
	switch searched := i.scope.searched; {
	case slices.ContainsFunc(within, types.Value.IsNull):
	case searched < 0:
		emit(i.scopePrefix(within))
	case !values[searched].IsNull():
		i.inverted[searched].Terms(i.scopePrefix(within), values[searched], emit)
	}
}
