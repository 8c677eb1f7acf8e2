package executor

import (
	"context"
	"fmt"
	"time"

	"github.com/eddydb/eddy/executor/table"
	"github.com/eddydb/eddy/planner/inspect"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

// Verify is table.Verify with the table's expressions.
func (e *Executor) Verify(view *storage.View, t *schema.Table, progress func()) (err error) {
	defer func() {
		if cause := recover(); cause != nil { // decoders trust what is stored
			err = fmt.Errorf("a row cannot be read: %v", cause)
		}
	}()
	f, err := e.rulesFrame(context.Background(), view, view.Catalog, t)
	if err != nil {
		return err
	}
	return table.Verify(view, t, &f.Context.Env, f.rules[t].in(f), progress)
}

// rulesFrame returns a frame in which a table's expressions can be evaluated outside a statement.
// The stored functions that they call run as the table's owner, and look names up in its schema and in public.
func (e *Executor) rulesFrame(ctx context.Context, view *storage.View, catalog *schema.Catalog, t *schema.Table) (*frame, error) {
	env := &functions.Context{Env: types.NewEnv(time.UTC), Cancel: ctx, Catalog: catalog, Database: t.Database}
	env.Rights = catalog.RightsOf(t.OwnerID(), t.Database)
	env.SessionUser = env.Rights.Role
	env.SearchPath = []string{t.Schema, schema.Public}
	env.Routines = e.RoutinesOver(view)
	p, err := inspect.RulesOf(t, catalog, &env.Env)
	if err != nil {
		return nil, err
	}
	return e.Compile(p).newFrame(Inputs{Context: env})
}
