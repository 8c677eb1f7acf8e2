package executor

import (
	"bytes"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/memory"
	"github.com/eddydb/eddy/sql/types"
)

const (
	// searchesBeforeHashing spares a Lookup that runs only once or twice its hash table.
	searchesBeforeHashing = 2
	// maxCacheMemory bounds the results that are kept of one subquery.
	maxCacheMemory = 16 << 20
)

// lookup is a compiled Lookup.
type lookup struct {
	input        operator
	keys, values hashKeys
	columns      layout
}

// lookupState lasts for the statement.
type lookupState struct {
	runs        int
	table       *lookupTable // nil until it has run often enough
	wanted, key []byte
}

func (s *lookupState) close() {
	if s.table != nil {
		s.table.close()
	}
}

func (c *compiler) lookup(n *plan.Lookup, needed plan.Columns) operator {
	l := &lookup{
		input:   c.operator(n.Input, needed.Union(reads(n.Keys...))),
		keys:    c.hashKeys(n.Keys),
		values:  c.hashKeys(n.Values),
		columns: layoutOf(n.Input, needed),
	}
	index := c.newMemo()
	return func(f *frame, emit func() error) error {
		s, started := f.memos[index].state.(*lookupState)
		if !started {
			s = &lookupState{}
			f.memos[index].state = s
		}
		s.runs++
		if s.runs <= searchesBeforeHashing {
			return l.search(f, s, emit)
		}
		if s.table == nil {
			if err := l.build(f, s); err != nil {
				return err
			}
		}
		if s.table.count == 0 {
			return nil
		}
		if keyed, err := l.values.key(f, &s.wanted); !keyed {
			return err
		}
		return s.table.yield(f, s.wanted, l.columns, emit)
	}
}

// hashKeys is the compiled keys of a hash table.
type hashKeys struct {
	values evaluators
	orders types.Orders
}

func (c *compiler) hashKeys(exprs []*plan.Expr) hashKeys {
	return hashKeys{values: c.exprs(exprs), orders: plan.HashOrders(exprs...)}
}

// key computes a hash key, and reports whether it can equal another.
func (h *hashKeys) key(f *frame, key *[]byte) (bool, error) {
	*key = (*key)[:0]
	for i, evaluate := range h.values {
		v, err := evaluate(f)
		if err != nil || v.IsNull() {
			return false, err
		}
		*key = h.orders[i].AppendKey(*key, v)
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
	s.table = newLookupTable(f)
	err := l.input(f, func() error {
		if keyed, err := l.keys.key(f, &s.key); !keyed {
			return err
		}
		return s.table.add(s.key, l.columns.save(f, make([]types.Value, 0, len(l.columns))))
	})
	if err != nil {
		return err
	}
	return s.table.finish()
}

// resultCache holds a subquery's results by the values of the outer columns that it reads.
type resultCache struct {
	results map[string]types.Value
	key     []byte
	memory  memory.Account
}

func (c *resultCache) close() { c.memory.Release() }

func (c *compiler) cached(evaluate evaluator, outer plan.Columns) evaluator {
	index := c.newMemo()
	return func(f *frame) (types.Value, error) {
		cache, started := f.memos[index].state.(*resultCache)
		if !started {
			cache = &resultCache{results: map[string]types.Value{}, memory: f.Memory.Account()}
			f.memos[index].state = cache
		}
		cache.key = cache.key[:0]
		for column := range outer.All() {
			cache.key = types.AppendStored(cache.key, f.slots[column]) // which tells 1.0 from 1.00
		}
		if v, found := cache.results[string(cache.key)]; found {
			return v, nil
		}
		v, err := evaluate(f)
		if err == nil && cache.memory.Used() <= maxCacheMemory && cache.memory.TryGrow(keySize(cache.key)+v.Footprint()) {
			cache.results[string(cache.key)] = v
		}
		return v, err
	}
}
