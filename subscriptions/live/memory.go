package live

import (
	"github.com/eddydb/eddy/executor/incremental"
	"github.com/eddydb/eddy/sql/memory"
)

// MaxQueryBytes bounds the memory that one query holds: its result, and what it needs to maintain that.
const MaxQueryBytes = 256 << 20

// Memory is the share of the server's budget that subscriptions have.
type Memory struct {
	Server *memory.Pool
	// Held bounds what they hold between runs, and Runs what the operators of all runs in progress hold, in bytes.
	Held, Runs int64
}

func (m Memory) newBudget() *incremental.Budget {
	return &incremental.Budget{
		Pool:   m.Server.Child("subscriptions", m.Held),
		Server: m.Server,
		Each:   min(m.Held, MaxQueryBytes),
	}
}

// Admit fails with 53200 if there is no memory for another subscription.
func (e *Engine) Admit() error { return e.budget.Admit(subscriptionSize) }

// RecordMemory counts bytes, which may be negative, that are held for a subscription outside the engine.
func (e *Engine) RecordMemory(bytes int) { e.budget.Grow(bytes) }

// meterStep is how far a resultMeter may get ahead of the pools, so that it does not write to them for each row.
const meterStep = 32 << 10

// resultMeter counts a result while a re-evaluation produces it, next to the previous one. It must be released.
//
// Only what exceeds the previous result counts against the subscriptions' limit, so a result
// that has fitted can always be computed again. The rest counts in the server's budget alone.
type resultMeter struct {
	budget         *incremental.Budget
	previous       int
	size, recorded int
}

func (m *resultMeter) add(bytes int) error {
	m.size += bytes
	if err := m.budget.Check(m.size, m.size-max(m.previous, m.recorded)); err != nil {
		return err
	}
	if m.size-m.recorded >= meterStep {
		m.record(m.size)
	}
	return nil
}

func (m *resultMeter) record(size int) {
	m.budget.Server.Record(min(size, m.previous) - min(m.recorded, m.previous))
	m.budget.Grow(max(size, m.previous) - max(m.recorded, m.previous))
	m.recorded = size
}

func (m *resultMeter) release() {
	if m.recorded > 0 {
		m.record(0)
	}
}

// A subscription that holds more than maxDiffsWhenFull of unread diffs loses them once the budget is Full.
const maxDiffsWhenFull = 64 << 10

// mustDiscard reports whether the subscription's reader is behind, and memory too short to keep its diffs.
// Merging alone bounds a queue by the size of the result, but not the sum over all who subscribe to that result.
func (s *Subscription) mustDiscard() bool {
	behind := len(s.entries) > 1 || len(s.entries) == 1 && s.entries[0].merged != nil
	if !behind {
		return false
	}
	if s.fetchTarget().state().barrier != nil { // a fetch is about to take them
		return false
	}
	pressure := s.budget.Pressure()
	return pressure == incremental.Exceeded || pressure == incremental.Full && s.bytes > maxDiffsWhenFull
}

// discardDiffs empties the queue and keeps it empty. The next fetch starts the subscription again, with a snapshot.
func (s *Subscription) discardDiffs() {
	s.clear()
	s.discarded = true
	s.fetchTarget().state().needsActivation = true
	if s.group != nil {
		s.group.dormant[s] = struct{}{}
	}
}
