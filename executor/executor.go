package executor

import (
	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/memory"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

// Executor compiles plans. It is safe for concurrent use.
type Executor struct {
	// budget is for runs that bring no pool of their own.
	budget   *memory.Pool
	views    map[schema.ID]ViewSource
	rowTests *lru.Cache[rowTestKey, *Program]
	// routines may be nil.
	routines func(*storage.View) functions.Routines
}

// ViewSource yields the rows of a built-in view that has no query.
type ViewSource func(ctx *functions.Context, emit func([]types.Value) error) error

// New returns an Executor. With a nil budget, memory has no limit.
func New(budget *memory.Pool) *Executor {
	rowTests, _ := lru.New[rowTestKey, *Program](maxRowTests) // fails only for a size of zero
	return &Executor{budget: budget, views: map[schema.ID]ViewSource{}, rowTests: rowTests}
}

// ServeView gives a built-in view its rows. It must be called before any Compile.
func (e *Executor) ServeView(view *schema.View, source ViewSource) { e.views[view.ID] = source }

// RoutinesOver returns what runs stored functions on a view where there is no session, or nil.
func (e *Executor) RoutinesOver(view *storage.View) functions.Routines {
	if e.routines == nil {
		return nil
	}
	return e.routines(view)
}

// ServeRoutines says what RoutinesOver returns.
func (e *Executor) ServeRoutines(over func(*storage.View) functions.Routines) { e.routines = over }
