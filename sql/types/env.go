package types

import "time"

// Env holds what reading and printing a value can depend on. One goroutine
// uses it at a time.
type Env struct {
	Zone             *time.Location
	ExtraFloatDigits int
	// EscapeBytea is set when bytea_output is escape.
	EscapeBytea bool
	// ISOIntervals is set when IntervalStyle is iso_8601.
	ISOIntervals bool
	// Relations is nil where no catalog is at hand.
	Relations Relations
	// TransactionTime must be read through Now.
	TransactionTime time.Time
	// ClockRead records that a result depends on the time, which is how a live
	// query learns that it needs ticks.
	ClockRead bool
}

// NewEnv returns PostgreSQL's defaults in a time zone.
func NewEnv(zone *time.Location) Env { return Env{Zone: zone, ExtraFloatDigits: 1} }

// Now returns the time at which the transaction began.
func (e *Env) Now() time.Time {
	e.ClockRead = true
	return e.TransactionTime
}
