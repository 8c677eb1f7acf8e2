package executor

import (
	"context"
	"fmt"
	"time"

	"github.com/eddydb/eddy/executor/table"
	"github.com/eddydb/eddy/planner"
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
	env := &functions.Context{Env: types.NewEnv(time.UTC), Cancel: context.Background(), Catalog: view.Catalog, Database: t.Database}
	p, err := planner.RulesOf(t, view.Catalog, &env.Env)
	if err != nil {
		return err
	}
	f, err := e.Compile(p).newFrame(Inputs{Context: env})
	if err != nil {
		return err
	}
	return table.Verify(view, t, &env.Env, f.rules[t].in(f), progress)
}
