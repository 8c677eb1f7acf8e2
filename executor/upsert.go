package executor

import (
	"github.com/eddydb/eddy/executor/table"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/predicate"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

// inserter adds a row, and returns it as it was written, or nil if it was not.
type inserter func(f *frame, w *table.Writer, arbiters []int, row []types.Value) ([]types.Value, error)

func (c *compiler) inserter(t *schema.Table, conflict *plan.OnConflict) inserter {
	if conflict == nil {
		return func(f *frame, w *table.Writer, _ []int, row []types.Value) ([]types.Value, error) {
			key, err := w.Insert(f.Context.Cancel, row)
			if err == nil && f.severalWrites {
				err = f.noteWritten(key)
			}
			return row, err
		}
	}
	set := c.sparse(conflict.Set)
	where := c.exprs(conflict.Where)
	decoder := storage.NewWholeRowDecoder(t)
	updates := conflict.Set != nil
	return func(f *frame, w *table.Writer, arbiters []int, row []types.Value) ([]types.Value, error) {
		existing, inserted, err := w.Upsert(f.Context.Cancel, row, arbiters, updates)
		f.slots[conflict.Updated] = types.NewBool(!inserted)
		switch {
		case err != nil || !inserted && !updates:
			return nil, err
		case inserted && (updates || f.severalWrites):
			return row, f.noteWritten(existing.Key)
		case inserted:
			return row, nil
		}
		if err := f.refuseRewrite(existing.Key, errUpsertedTwice); err != nil {
			return nil, err
		}
		existing.Values = make([]types.Value, len(row))
		decoder.Decode(existing.Values, existing.Stored)
		layout(conflict.Existing).restore(f, existing.Values)
		layout(conflict.Excluded).restore(f, row)
		if ok, err := where.hold(f); !ok {
			return nil, err
		}
		return f.update(w, existing, set, true)
	}
}

// arbiters returns the indexes in which a conflict counts, in this run.
func (f *frame) arbiters(conflict *plan.OnConflict) ([]int, error) {
	switch {
	case conflict == nil:
		return nil, nil
	case conflict.Target == nil:
		return conflict.Arbiters, nil
	}
	return predicate.NewProver(f.Context, runInputs{f}).Arbiters(conflict.Target)
}

// runInputs implements predicate.Inputs for one run, in which all values are known and stay.
type runInputs struct{ frame *frame }

func (in runInputs) Resolve(input *plan.Expr) *plan.Expr {
	if input.Op == plan.Param {
		return plan.NewConst(input.Type, in.frame.Params[input.Index])
	}
	return plan.NewConst(input.Type, in.frame.literals[input.Index])
}

func (runInputs) RelyOn(*plan.Expr) {}

func errTwice(command string) *sqlerr.Error {
	return sqlerr.New(sqlerr.CardinalityViolation, "%s command cannot affect row a second time", command)
}

func errUpsertedTwice() error {
	return errTwice("ON CONFLICT DO UPDATE").
		WithHint("Ensure that no rows proposed for insertion within the same command have duplicate constrained values.")
}
