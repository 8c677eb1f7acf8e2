package storage

import (
	"bytes"
	"math"
	"slices"
	"sync"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// A counter reserves values in blocks that double between these sizes, so it
// rarely needs a commit. A crash skips the rest of the block; Close does not.
const (
	firstBlock = 32
	maxBlock   = 65536
)

// Counter hands out rising numbers outside transactions.
type Counter struct {
	store *Store
	key   []byte

	mu             sync.Mutex
	last, reserved int64
	block          int64 // 0 until loaded
}

type counters struct {
	mu    sync.Mutex
	byKey map[string]*Counter
}

// Counter returns the counter stored under id, which starts at 1.
func (s *Store) Counter(database, id schema.ID) *Counter {
	key := AppendPrefix(make([]byte, 0, PrefixLength), database, id)
	s.counters.mu.Lock()
	defer s.counters.mu.Unlock()
	c := s.counters.byKey[string(key)]
	if c == nil {
		if s.counters.byKey == nil {
			s.counters.byKey = map[string]*Counter{}
		}
		c = &Counter{store: s, key: bytes.Clone(key)}
		s.counters.byKey[string(key)] = c
	}
	return c
}

// NewID returns an ID that no object has ever had.
func (s *Store) NewID() (schema.ID, error) {
	n, ok, err := s.Counter(schema.Shared, schema.ObjectCounter).Next(math.MaxInt32)
	if err == nil && !ok {
		err = sqlerr.New(sqlerr.ProgramLimitExceeded, "object identifiers are used up")
	}
	return schema.FirstUserID + schema.ID(n-1), err
}

// Next returns the next number, or false if that would pass limit.
func (c *Counter) Next(limit int64) (n int64, ok bool, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.load(); err != nil || c.last >= limit {
		return 0, false, err
	}
	if c.last == c.reserved {
		if err := c.reserve(c.last + min(c.block, limit-c.last)); err != nil {
			return 0, false, err
		}
		c.block = min(2*c.block, maxBlock)
	}
	c.last++
	return c.last, true, nil
}

// Set makes last the number most recently handed out.
func (c *Counter) Set(last int64) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.reserve(last); err != nil {
		return err
	}
	c.last, c.block = last, firstBlock
	return nil
}

func (c *Counter) load() error {
	if c.block != 0 {
		return nil
	}
	view := c.store.LatestView()
	defer view.Close()
	value, err := view.Get(c.key)
	if err == nil {
		c.last, c.reserved, c.block = decodeInt(value), decodeInt(value), firstBlock
	}
	return err
}

func (c *Counter) reserve(upTo int64) error {
	err := c.store.pipeline.submit(&proposal{writes: &WriteSet{Writes: []Write{{Key: c.key, Value: encodeInt(upTo)}}}})
	if err == nil {
		c.reserved = upTo
	}
	return err
}

// forget evicts the counters of dropped objects.
func (c *counters) forget(dropped []Span) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, span := range dropped {
		delete(c.byKey, string(span.Start))
	}
}

// saveCounters gives back the values that were reserved and not used.
func (s *Store) saveCounters() error {
	var writes []Write
	for _, c := range s.counters.byKey {
		if c.last != c.reserved {
			writes = append(writes, Write{Key: c.key, Value: encodeInt(c.last)})
		}
	}
	if len(writes) == 0 {
		return nil
	}
	slices.SortFunc(writes, func(a, b Write) int { return bytes.Compare(a.Key, b.Key) })
	return s.pipeline.submit(&proposal{writes: &WriteSet{Writes: writes}})
}
