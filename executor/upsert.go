package executor

import (
	"github.com/eddydb/eddy/executor/table"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/predicate"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// upserter is a compiled OnConflict.
type upserter struct {
	*plan.OnConflict
	set, where     evaluators
	oldRow, newRow *policyChecks
	update         table.Write
}

func (c *compiler) upserter(t *schema.Table, conflict *plan.OnConflict) *upserter {
	update := changeOf(t, conflict.Set)
	update.IsUpsert = true
	return &upserter{
		OnConflict: conflict, set: c.sparse(conflict.Set), where: c.exprs(conflict.Where), update: update,
		oldRow: c.policyChecks(conflict.OldRow), newRow: c.policyChecks(conflict.NewRow),
	}
}

// run calls each with what inserts or updates one row.
func (u *upserter) run(f *frame, insert table.Operation, each func(inserter) error) error {
	arbiters, err := f.arbiters(u.OnConflict)
	if err != nil {
		return err
	}
	run := func(update table.Operation) error {
		return each(func(row []types.Value) ([]types.Value, error) { return u.upsert(f, insert, update, arbiters, row) })
	}
	if u.Set == nil {
		return run(table.Operation{})
	}
	return f.operate(u.newRow.over(f, u.update), run)
}

func (u *upserter) upsert(f *frame, insert, update table.Operation, arbiters []int, row []types.Value) ([]types.Value, error) {
	updates := u.Set != nil
	existing, inserted, err := insert.Upsert(row, arbiters, updates)
	f.slots[u.Updated] = types.NewBool(!inserted)
	switch {
	case err != nil || existing.Key == nil || !inserted && !updates:
		return nil, err
	case inserted && (updates || f.severalWrites):
		return row, f.noteWritten(existing.Key)
	case inserted:
		return row, nil
	}
	if err := f.refuseRewrite(existing.Key, errUpsertedTwice); err != nil {
		return nil, err
	}
	if err := u.oldRow.check(f, existing.Values); err != nil { // before WHERE, which must not see a hidden row
		return nil, err
	}
	layout(u.Existing).restore(f, existing.Values)
	layout(u.Excluded).restore(f, row)
	writes := f.tx.WriteCount()
	if ok, err := u.where.hold(f); !ok {
		return nil, err
	}
	if f.tx.WriteCount() != writes {
		if err := table.CheckUnmodified(f.tx, existing, false); err != nil {
			return nil, err
		}
	}
	return f.update(update, existing, u.set, true)
}

// arbiters returns the indexes in which a conflict counts, in this run.
func (f *frame) arbiters(conflict *plan.OnConflict) ([]int, error) {
	if conflict.Target == nil {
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
