package types

import (
	"time"

	"github.com/eddydb/eddy/sql/types/datetime"
)

// Env holds what reading and printing a value can depend on. One goroutine
// uses it at a time.
type Env struct {
	Zone             *time.Location
	ExtraFloatDigits int
	// EscapeBytea is set when bytea_output is escape.
	EscapeBytea bool
	Styles      datetime.Styles
	Search      Search
	// Relations is nil where no catalog is at hand.
	Relations Relations
	// TransactionTime must be read through Now.
	TransactionTime time.Time
	// ClockRead records that a result depends on the time, which is how a live
	// query learns that it needs ticks.
	ClockRead bool
}

// NewEnv returns PostgreSQL's defaults in a time zone.
func NewEnv(zone *time.Location) Env {
	return Env{Zone: zone, ExtraFloatDigits: 1, Search: DefaultSearch}
}

// Now returns the time at which the transaction began.
func (e *Env) Now() time.Time {
	e.ClockRead = true
	return e.TransactionTime
}

// Search is the settings of text and trigram searches.
type Search struct {
	// Configuration is default_text_search_config. A built-in one has no schema.
	Configuration string `json:"configuration"`
	// These are the least values for which pg_trgm's operators hold.
	Similarity           float64 `json:"similarity"`
	WordSimilarity       float64 `json:"word_similarity"`
	StrictWordSimilarity float64 `json:"strict_word_similarity"`
}

// DefaultSearch is what a session starts with.
var DefaultSearch = Search{Configuration: "english", Similarity: 0.3, WordSimilarity: 0.6, StrictWordSimilarity: 0.5}
