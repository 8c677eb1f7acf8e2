package executor

import (
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/storage/lock"
)

// changeObject creates, replaces or drops an object that is not a table.
func changeObject(f *frame, change plan.ObjectChange) (err error) {
	if change.New == nil {
		return f.tx.Drop(f.Context.Cancel, change.Old.Head().ID)
	}
	object := schema.Copy(change.New)
	for _, id := range object.IDs() {
		if *id != 0 {
			continue
		} else if *id, err = f.tx.Store().NewID(); err != nil {
			return err
		}
	}
	if err := f.tx.LockTable(f.Context.Cancel, object.Head().ID, lock.Exclusive); err != nil {
		return err
	}
	return f.tx.Define(f.Context.Cancel, object)
}
