package storage

import (
	"bytes"
	"context"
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

// Counter hands out numbers outside transactions. Its callers always give it the same steps.
type Counter struct {
	store *Store
	term  *LeaderTerm
	key   []byte
	// durability is that of the commits which store its position.
	durability durability

	mu       sync.Mutex
	position schema.Position
	// spare counts the steps from position to the one that is stored.
	spare int64
	block int64 // 0 until loaded
}

type counters struct {
	mu    sync.Mutex
	byKey map[string]*Counter
}

// Counter returns the counter stored under id. It can move only in the current term.
func (s *Store) Counter(database, id schema.ID) *Counter { return s.openCounter(database, id, syncNow) }

// CounterOf is Counter for that of a table or a sequence, which may be temporary.
func (s *Store) CounterOf(owner schema.Header, id schema.ID) *Counter {
	if owner.Temporary() {
		return s.openCounter(owner.Database, id, syncNever)
	}
	return s.Counter(owner.Database, id)
}

func (s *Store) openCounter(database, id schema.ID, durability durability) *Counter {
	key := AppendPrefix(make([]byte, 0, PrefixLength), database, id)
	t := s.term.Load()
	if t.Over() {
		return &Counter{store: s, key: bytes.Clone(key)}
	}
	t.counters.mu.Lock()
	defer t.counters.mu.Unlock()
	c := t.counters.byKey[string(key)]
	if c == nil {
		if t.counters.byKey == nil {
			t.counters.byKey = map[string]*Counter{}
		}
		c = &Counter{store: s, term: t, key: bytes.Clone(key), durability: durability}
		t.counters.byKey[string(key)] = c
	}
	return c
}

// NewID returns an ID that no object has ever had. A commit that stores it also syncs the counter.
func (s *Store) NewID() (schema.ID, error) {
	n, ok, err := s.openCounter(schema.Shared, schema.ObjectCounter, syncWithNext).Next(math.MaxInt32)
	if err == nil && !ok {
		err = sqlerr.New(sqlerr.ProgramLimitExceeded, "object identifiers are used up")
	}
	return schema.FirstUserID + schema.ID(n-1), err
}

// Next counts from 1, and returns false if that would pass limit.
func (c *Counter) Next(limit int64) (n int64, ok bool, err error) {
	return c.Advance(schema.Position{Last: 1}, schema.Steps{Increment: 1, Min: 1, Max: limit})
}

// Advance returns the next number, or false if there is none. A counter that has never
// been used stands at origin.
func (c *Counter) Advance(origin schema.Position, steps schema.Steps) (n int64, ok bool, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.spare > 0 {
		c.spare--
		c.position.Last += steps.Increment
		return c.position.Last, true, nil
	}
	if err := c.load(origin); err != nil {
		return 0, false, err
	}
	n = c.position.Last
	room, again := steps.Room(n)
	switch {
	case !c.position.Called:
	case room > 0:
		n += steps.Increment
	case steps.Cycle:
		n = again
	default:
		return 0, false, nil
	}
	room, _ = steps.Room(n)
	spare := int64(min(room, uint64(c.block)))
	if err := c.save(schema.Position{Last: n + spare*steps.Increment, Called: true}); err != nil {
		return 0, false, err
	}
	c.position = schema.Position{Last: n, Called: true}
	c.spare = spare
	c.block = min(2*c.block, maxBlock)
	return n, true, nil
}

// Position returns where the counter stands, and how many numbers it has in reserve.
func (c *Counter) Position(origin schema.Position) (_ schema.Position, spare int64, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	err = c.load(origin)
	return c.position, c.spare, err
}

// counterQuery asks the leader where a counter stands.
type counterQuery struct {
	Owner  schema.Header
	ID     schema.ID
	Origin schema.Position
}

type counterState struct {
	Position schema.Position
	Spare    int64
}

// CounterPosition is a counter's Position on the leader. Other nodes store only the end of the block that it has reserved.
func (s *Store) CounterPosition(
	ctx context.Context, owner schema.Header, id schema.ID, origin schema.Position,
) (_ schema.Position, spare int64, _ error) {
	state, err := s.readCounter(ctx, counterQuery{owner, id, origin})
	return state.Position, state.Spare, err
}

func (s *Store) counterState(_ context.Context, q counterQuery) (state counterState, err error) {
	counter := s.CounterOf(q.Owner, q.ID)
	if err := s.checkTerm(counter.term); err != nil {
		return state, err
	}
	state.Position, state.Spare, err = counter.Position(q.Origin)
	return state, err
}

// Set moves the counter.
func (c *Counter) Set(position schema.Position) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.save(position); err != nil {
		return err
	}
	c.position = position
	c.spare = 0
	c.block = firstBlock
	return nil
}

func (c *Counter) load(origin schema.Position) error {
	if c.block != 0 {
		return nil
	}
	view := c.store.LatestView()
	defer view.Close()
	value, err := view.Get(c.key)
	if err != nil {
		return err
	}
	c.position = origin
	c.block = firstBlock
	if value != nil {
		c.position = schema.Position{Last: decodeInt(value), Called: len(value) == len(encodeInt(0))}
	}
	return nil
}

// write stores a number, with one more byte if it is yet to be handed out.
func (c *Counter) write(position schema.Position) Write {
	value := encodeInt(position.Last)
	if !position.Called {
		value = append(value, 0)
	}
	return Write{Key: c.key, Value: value}
}

func (c *Counter) save(position schema.Position) error {
	writes := &WriteSet{Writes: []Write{c.write(position)}}
	return c.store.submit(&proposal{term: c.term, writes: writes, durability: c.durability})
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
func (s *Store) saveCounters(t *LeaderTerm) error {
	var writes []Write
	for _, c := range t.counters.byKey {
		if c.spare > 0 {
			writes = append(writes, c.write(c.position))
		}
	}
	if len(writes) == 0 {
		return nil
	}
	slices.SortFunc(writes, func(a, b Write) int { return bytes.Compare(a.Key, b.Key) })
	return s.submit(&proposal{term: t, writes: &WriteSet{Writes: writes}})
}
