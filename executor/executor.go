package executor

import (
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

// Executor compiles plans. It is safe for concurrent use.
type Executor struct {
	sortMemory int
	views      map[schema.ID]ViewSource
}

// ViewSource yields the rows of a built-in view that has no query.
type ViewSource func(ctx *functions.Context, emit func([]types.Value) error) error

// New returns an Executor in which a sort moves to disk what passes sortMemory bytes.
func New(sortMemory int) *Executor {
	return &Executor{sortMemory: min(sortMemory, MaxQueryMemory/4), views: map[schema.ID]ViewSource{}}
}

// ServeView gives a built-in view its rows. It must be called before any Compile.
func (e *Executor) ServeView(view *schema.View, source ViewSource) { e.views[view.ID] = source }
