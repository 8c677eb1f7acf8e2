package executor

import (
	"slices"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/storage/lock"
)

// continueCounter starts a sequence's new counter where the old one stands.
func continueCounter(f *frame, old, sequence *schema.Sequence) error {
	position, _, err := f.tx.Store().CounterOf(old.Header, old.Counter).Position(*old.Origin)
	if err != nil {
		return err
	}
	sequence.Origin = &position
	return sequence.Admit("RESTART", position.Last)
}

func (r *redefinition) createSerials(f *frame, t *schema.Table) (err error) {
	for i := range t.Columns {
		column := &t.Columns[i]
		sequence, isSerial := r.Serials[column.ID]
		if !isSerial {
			continue
		}
		if sequence.ID == 0 { // or else the table's children draw from it too, and have named it
			sequence.ID, err = f.tx.Store().NewID()
		}
		if err != nil {
			return err
		}
		sequence.Counter = sequence.ID
		sequence.Owner = schema.ColumnRef{Table: t.ID, Column: column.ID}
		if slices.Contains(column.DefaultUses, plan.NewSerial) {
			column.Default = sequence.NextValue()
			column.DefaultUses = []schema.ID{sequence.ID}
		}
		if err := f.tx.Define(f.Context.Cancel, &sequence); err != nil {
			return err
		}
	}
	return nil
}

// updateOldSerials drops the sequences of dropped columns, and restarts others.
func (r *redefinition) updateOldSerials(f *frame) error {
	if r.Old == nil {
		return nil
	}
	for _, owned := range f.view.Catalog.SequencesOf(r.Old.ID) {
		dropped := r.New == nil || r.New.Ordinal(owned.Owner.Column) < 0
		if !dropped && !r.RestartSerials {
			continue
		}
		if err := f.tx.LockTable(f.Context.Cancel, owned.ID, lock.AccessExclusive); err != nil {
			return err
		}
		sequence, exists := f.tx.Catalog().Object(owned.ID).(*schema.Sequence)
		if !exists || sequence.Owner != owned.Owner {
			continue
		}
		change := plan.ObjectChange{Old: sequence}
		if !dropped {
			restarted := *sequence
			restarted.Counter = 0
			restarted.Origin = &schema.Position{Last: sequence.Start}
			change.New = &restarted
		}
		if err := changeObject(f, change); err != nil {
			return err
		}
	}
	return nil
}
