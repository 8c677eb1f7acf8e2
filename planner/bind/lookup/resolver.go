package lookup

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

// Resolver looks up the names in one statement.
type Resolver struct {
	*build.Builder
	// InStoredText is set while binding text from the catalog, not from the statement.
	InStoredText bool
	// StoredDepth counts the stored texts, one within another, that are being bound.
	StoredDepth int
	// FreezeTimes is set while dates and times are to be read once, and not at each run.
	FreezeTimes bool
	Mentions    *Mentions
	// Fields has the relations from whose rows the statement itself selects fields.
	Fields []schema.Binding
	text   openText
	views  viewExpansion
	// NewMeanings collects what a subscription's names mean now.
	NewMeanings schema.Meanings
	// OnType, if set, is told of each type name that is resolved.
	OnType func(*pg.TypeName, *types.Type, types.Modifier)
}

// New returns a resolver for a statement's own text.
func New(b *build.Builder) *Resolver {
	r := &Resolver{Builder: b}
	r.Mentions = &Mentions{Resolver: r}
	return r
}
