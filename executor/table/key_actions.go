package table

import (
	"context"
	"slices"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/storage/lock"
)

// settleKeys carries out the actions that the changes of keys so far call for, and those that they set off. It then checks
// the foreign keys. The checks of deferred ones wait, together, for the statement's last call.
func (s *Statement) settleKeys(ctx context.Context, isLast bool) error {
	removals, err := s.runActions(ctx)
	if err != nil {
		return err
	}
	for _, w := range s.writers {
		rechecks := w.uniqueRechecks
		w.uniqueRechecks = nil
		for _, recheck := range rechecks {
			if err := s.Tx.Check(ctx, recheck); err != nil {
				return err
			}
		}
	}
	for _, r := range removals {
		if err := r.verify(ctx, r.Parent, &r.keys, foreignKey.errStillReferenced); err != nil {
			return err
		}
	}
	for _, w := range s.writers {
		if err := w.verifyNeeded(ctx, isLast); err != nil {
			return err
		}
	}
	return nil
}

func (w *Writer) verifyNeeded(ctx context.Context, isLast bool) error {
	waiting := 0
	for i := range w.outgoing {
		o := &w.outgoing[i]
		if !isLast && o.Deferrable && w.tx.Defers(storage.DeferredCheck{Constraint: o.Name, Initially: o.InitiallyDeferred}) {
			waiting += o.needed.size
			continue
		}
		needed := o.needed
		o.needed = Keys{}
		if err := o.verify(ctx, w.table, &needed, foreignKey.errNoParent); err != nil {
			return err
		}
	}
	w.tx.Unreserve(w.reserved - waiting)
	w.reserved = waiting
	return nil
}

// removal is keys that are gone from a foreign key's parent, with the action for their children.
type removal struct {
	foreignKey
	keys   Keys
	action schema.Action
}

// takeRemovals returns the keys that have been deleted or updated since it was last called.
func (in *incoming) takeRemovals() (removals []*removal) {
	if len(in.deleted.list) > 0 {
		removals = append(removals, &removal{in.foreignKey, in.deleted, in.OnDelete})
	}
	if len(in.updated.list) > 0 {
		removals = append(removals, &removal{in.foreignKey, in.updated, in.OnUpdate})
	}
	in.deleted = Keys{}
	in.updated = Keys{}
	return removals
}

// runActions runs ON DELETE and ON UPDATE actions until none is left. It returns the removals that may have left children behind.
func (s *Statement) runActions(ctx context.Context) (unchecked []*removal, err error) {
	for acted := true; acted; {
		acted = false
		for i := 0; i < len(s.writers); i++ { // an action may add a writer
			for j := range s.writers[i].incoming {
				for _, r := range s.writers[i].incoming[j].takeRemovals() {
					if err := s.act(ctx, r.foreignKey, &r.keys, r.action); err != nil {
						return nil, err
					}
					acted = true
					if r.action == schema.NoAction || r.action == schema.SetDefault {
						unchecked = append(unchecked, r)
					}
				}
			}
		}
	}
	return unchecked, nil
}

func (s *Statement) act(ctx context.Context, fk foreignKey, gone *Keys, action schema.Action) (err error) {
	if fk.Parent.UniqueIndex(fk.ParentColumns).Violated { // the children of a duplicate stay with the row that is left
		gone, err = fk.orphans(ctx, gone)
		if err != nil {
			return err
		}
	}
	switch action {
	case schema.NoAction:
		return nil
	case schema.Restrict:
		return fk.forbid(ctx, gone, foreignKey.errStillReferenced)
	}
	if len(gone.list) == 0 {
		return nil
	}
	write := Write{Relation: fk.Child, Event: schema.OnUpdate, Columns: fk.Columns, Role: fk.Child.OwnerID()}
	if action == schema.Cascade && gone.list[0].New == nil {
		write.Event = schema.OnDelete
	}
	op, err := s.Begin(write)
	if err != nil {
		return err
	}
	err = fk.children(ctx, s.Catalog, gone, lock.ForNoKeyUpdate, func(child Row, change KeyChange) error {
		if err := s.Tx.CheckUnchanged(child.Key, child.Stored); err != nil {
			return err
		}
		values, err := op.writer.follow(fk, child.Values, change, action)
		if err == nil {
			_, _, err = op.Update(child, values)
		}
		return err
	})
	if err != nil {
		return err
	}
	return op.End()
}

// follow returns a child's row after an action, or nil if it is deleted.
func (w *Writer) follow(fk foreignKey, row []types.Value, change KeyChange, action schema.Action) (_ []types.Value, err error) {
	if action == schema.Cascade && change.New == nil {
		return nil, nil
	}
	if action == schema.Cascade {
		change.New, err = fk.toChild.apply(change.New)
		if err != nil {
			return nil, err
		}
	}
	row = slices.Clone(row)
	for i, id := range fk.Columns {
		ordinal := w.table.Ordinal(id)
		switch {
		case change.New == nil && fk.SetOnDelete != nil && !slices.Contains(fk.SetOnDelete, id):
		case action == schema.Cascade:
			row[ordinal], err = w.rules.Fit(ordinal, change.New[i])
		case action == schema.SetDefault:
			row[ordinal], err = w.rules.Default(ordinal)
		default:
			row[ordinal], err = w.rules.Fit(ordinal, types.Null) // which a domain may forbid
		}
		if err != nil {
			return nil, err
		}
	}
	return row, nil
}
