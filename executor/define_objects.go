package executor

import (
	"slices"

	"github.com/eddydb/eddy/executor/table"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/storage/lock"
)

// changeObjects makes a statement's changes in order. Those that follow a new role may give it members.
func changeObjects(f *frame, changes []plan.ObjectChange) error {
	for _, change := range changes {
		if role, ok := change.New.(*schema.Role); ok && role.MembershipIn(0) >= 0 {
			role = schema.Copy(role)
			role.MemberOf = slices.Clone(role.MemberOf)
			change.New = role
			role.MemberOf[role.MembershipIn(0)].Role = f.tx.Catalog().Lookup(changes[0].New.Head().Name).Head().ID
		}
		if err := changeObject(f, change); err != nil {
			return err
		}
	}
	return nil
}

// changeObject creates, replaces or drops an object that is not a table.
func changeObject(f *frame, change plan.ObjectChange) (err error) {
	if change.New == nil {
		return f.tx.Drop(f.Context.Cancel, change.Old.Head().ID)
	}
	object := schema.Copy(change.New)
	if sequence, ok := object.(*schema.Sequence); ok && sequence.Origin == nil {
		if err := continueCounter(f, change.Old.(*schema.Sequence), sequence); err != nil {
			return err
		}
	}
	for _, id := range object.IDs() {
		if *id != 0 {
			continue
		}
		*id, err = f.tx.Store().NewID()
		if err != nil {
			return err
		}
	}
	mode := lock.AccessExclusive
	if change.Adjusts {
		mode = lock.RowExclusive
	}
	if err := f.tx.LockTable(f.Context.Cancel, object.Head().ID, mode); err != nil {
		return err
	}
	return f.tx.Define(f.Context.Cancel, object)
}

// checkDependents fails DDL that was planned in a kept snapshot, if what it redefines has
// since gained a user that it knows nothing of, or a routine an overload.
func checkDependents(f *frame, s *plan.Define) error {
	latest := f.tx.Store().Catalog()
	if f.tx.Isolation == storage.ReadCommitted {
		return nil
	}
	var redefined []schema.Object
	for _, change := range s.Objects {
		if change.Old != nil {
			redefined = append(redefined, change.Old)
		}
	}
	for _, change := range s.Changes {
		if change.Old != nil {
			redefined = append(redefined, change.Old)
		}
	}
	var related []schema.Object
	for _, object := range redefined {
		related = append(related, latest.Dependents(object)...)
		related = append(related, latest.Users(object.Head().ID)...)
	}
	for _, change := range s.Objects {
		if routine, ok := change.New.(*schema.Routine); ok {
			for _, overload := range latest.Routines(routine.Name) {
				related = append(related, overload)
			}
		}
	}
	if slices.ContainsFunc(related, f.tx.IsNewer) {
		return storage.ErrConcurrentUpdate
	}
	return nil
}

// load fills a new table with the rows of its query.
func (r *redefinition) load(f *frame) (int64, error) {
	t := f.tx.Catalog().Lookup(r.New.Name).(*schema.Table)
	if t.Materialized != nil {
		return r.refill(f, t)
	}
	w := table.NewWriter(f.tx, t, &f.Context.Env, nil)
	row := make([]types.Value, len(t.Columns))
	count, err := r.source(f, func(values []types.Value) error {
		copy(row, values)
		_, err := w.Insert(f.Context.Cancel, row)
		return err
	})
	if err != nil {
		return 0, err
	}
	return count, f.finishWrites()
}

// showDefinitions lets what runs in the rest of a statement use the routines and text search configurations that it has defined.
// An index that is built anew would otherwise get the keys of the old ones.
func showDefinitions(f *frame, changes []plan.ObjectChange) {
	for _, change := range changes {
		switch change.New.(type) {
		case *schema.Routine, *schema.SearchConfiguration:
			f.view.Catalog = f.view.Catalog.With(schema.Change{ID: change.New.Head().ID, Object: change.New})
			f.Context.Catalog = f.view.Catalog
		}
	}
}
