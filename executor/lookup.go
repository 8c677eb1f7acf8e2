package executor

import (
	"bytes"
	"errors"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/types"
)

const (
	// searchesBeforeHashing spares a Lookup that runs only once or twice its hash table.
	searchesBeforeHashing = 2
	// maxLookupMemory bounds that table. Past it, the input is searched every time.
	maxLookupMemory = MaxQueryMemory / 2
	// maxCacheMemory bounds the results that are kept of one subquery.
	maxCacheMemory = 16 << 20
)

// lookup is a compiled Lookup.
type lookup struct {
	input        operator
	keys, values evaluators
	columns      layout
}

// lookupState lasts for the statement.
type lookupState struct {
	runs        int
	buckets     map[string][][]types.Value // nil unless all rows are in it
	wanted, key []byte
}

var errTooLarge = errors.New("too many rows to hash")

func (c *compiler) lookup(n *plan.Lookup, needed plan.Columns) operator {
	l := &lookup{c.operator(n.Input, needed.Union(reads(n.Keys...))), c.exprs(n.Keys), c.exprs(n.Values), layoutOf(n.Input, needed)}
	index := c.newMemo()
	return func(f *frame, emit func() error) error {
		if f.memos[index].lookup == nil {
			f.memos[index].lookup = &lookupState{}
		}
		s := f.memos[index].lookup
		s.runs++
		if s.runs == searchesBeforeHashing+1 {
			if err := l.build(f, s); err != nil {
				return err
			}
		}
		if s.buckets == nil {
			return l.search(f, s, emit)
		}
		if len(s.buckets) == 0 {
			return nil
		}
		if keyed, err := l.values.key(f, &s.wanted); !keyed {
			return err
		}
		for _, row := range s.buckets[string(s.wanted)] {
			if err := f.yield(l.columns, row, emit); err != nil {
				return err
			}
		}
		return nil
	}
}

// key computes a hash key, and reports whether it can equal another.
func (list evaluators) key(f *frame, key *[]byte) (bool, error) {
	*key = (*key)[:0]
	for _, evaluate := range list {
		v, err := evaluate(f)
		if err != nil || v.IsNull() {
			return false, err
		}
		*key = types.AppendKey(*key, v)
	}
	return true, nil
}

func (l *lookup) search(f *frame, s *lookupState, emit func() error) error {
	var known, keyed bool // the values are evaluated only if there is a row to compare them with
	return l.input(f, func() (err error) {
		if !known {
			known = true
			keyed, err = l.values.key(f, &s.wanted)
		}
		if !keyed {
			return err
		}
		if ok, err := l.keys.key(f, &s.key); !ok || !bytes.Equal(s.key, s.wanted) {
			return err
		}
		return emit()
	})
}

func (l *lookup) build(f *frame, s *lookupState) error {
	buckets, memory := map[string][][]types.Value{}, account{frame: f} // held until the statement ends
	err := l.input(f, func() error {
		if keyed, err := l.keys.key(f, &s.key); !keyed {
			return err
		}
		row := l.columns.save(f, make([]types.Value, 0, len(l.columns)))
		buckets[string(s.key)] = append(buckets[string(s.key)], row)
		if memory.grow(len(s.key)+entryOverhead) != nil || memory.hold(row) != nil || memory.bytes > maxLookupMemory {
			return errTooLarge
		}
		return nil
	})
	if errors.Is(err, errTooLarge) {
		memory.release()
		return nil
	}
	s.buckets = buckets
	return err
}

// resultCache holds a subquery's results by the values of the outer columns that it reads.
type resultCache struct {
	results map[string]types.Value
	key     []byte
	memory  account
}

func (c *compiler) cached(evaluate evaluator, outer plan.Columns) evaluator {
	index := c.newMemo()
	return func(f *frame) (types.Value, error) {
		if f.memos[index].cache == nil {
			f.memos[index].cache = &resultCache{results: map[string]types.Value{}, memory: account{frame: f}}
		}
		cache := f.memos[index].cache
		cache.key = cache.key[:0]
		for column := range outer.All() {
			cache.key = types.AppendStored(cache.key, f.slots[column]) // which tells 1.0 from 1.00
		}
		if v, found := cache.results[string(cache.key)]; found {
			return v, nil
		}
		v, err := evaluate(f)
		if err != nil || cache.memory.bytes > maxCacheMemory {
			return v, err
		}
		cache.results[string(cache.key)] = v
		return v, cache.memory.grow(len(cache.key) + v.Footprint() + entryOverhead)
	}
}
