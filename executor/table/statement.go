package table

import (
	"bytes"
	"context"
	"slices"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/storage/lock"
)

// Statement is the writers of one statement. As in PostgreSQL, foreign keys act and
// are checked only when it has written all of its rows.
type Statement struct {
	// IgnoresForeignKeys turns off their checks and actions. It must be set before the first Writer.
	IgnoresForeignKeys bool

	tx      *storage.Tx
	catalog *schema.Catalog
	env     *types.Env
	rules   func(*schema.Table) Rules
	writers []*Writer
}

// NewStatement returns a Statement that asks rules for those of each table it writes.
func NewStatement(tx *storage.Tx, catalog *schema.Catalog, env *types.Env, rules func(*schema.Table) Rules) *Statement {
	return &Statement{tx: tx, catalog: catalog, env: env, rules: rules}
}

// outgoing is a foreign key of a writer's table, with the keys that now need a parent.
type outgoing struct {
	foreignKey
	needed Keys
}

// incoming is a foreign key that refers to a writer's table, with the keys that the statement has removed.
type incoming struct {
	foreignKey
	deleted, updated Keys
}

// Writer returns the statement's writer for a table.
func (s *Statement) Writer(table *schema.Table) *Writer {
	if i := slices.IndexFunc(s.writers, func(w *Writer) bool { return w.table == table }); i >= 0 {
		return s.writers[i]
	}
	w := NewWriter(s.tx, table, s.env, s.rules(table))
	s.writers = append(s.writers, w)
	if s.IgnoresForeignKeys || table.TriggersDisabled {
		return w
	}
	for _, reference := range s.catalog.References(table) {
		w.outgoing = append(w.outgoing, outgoing{foreignKey: newForeignKey(reference, s.tx, s.env)})
	}
	for _, reference := range s.catalog.Referrers(table.ID) {
		w.incoming = append(w.incoming, incoming{foreignKey: newForeignKey(reference, s.tx, s.env)})
	}
	return w
}

// identicalKey tells apart even equal values, such as 1.0 and 1.00, since a cascade copies them.
func identicalKey(a, b []types.Value) bool {
	var x, y [64]byte
	return slices.EqualFunc(a, b, func(v, w types.Value) bool {
		return bytes.Equal(types.AppendStored(x[:0], v), types.AppendStored(y[:0], w))
	})
}

// noteKeys records what a change means for foreign keys. Either row may be nil.
func (w *Writer) noteKeys(old, row []types.Value) error {
	for i := 0; row != nil && i < len(w.outgoing); i++ {
		o := &w.outgoing[i]
		key, err := o.keyOf(row)
		if err != nil {
			return err
		}
		if key != nil && (old == nil || !o.childOrders.Equal(pick(w.table, o.Columns, row), pick(w.table, o.Columns, old))) {
			if err := w.keepKey(&o.needed, o.orders, KeyChange{Key: key}); err != nil {
				return err
			}
		}
	}
	for i := 0; old != nil && i < len(w.incoming); i++ {
		in := &w.incoming[i]
		key := pick(w.table, in.ParentColumns, old)
		var err error
		switch {
		case slices.ContainsFunc(key, types.Value.IsNull):
		case row == nil:
			err = w.keepKey(&in.deleted, in.orders, KeyChange{Key: key})
		case !identicalKey(key, pick(w.table, in.ParentColumns, row)):
			err = w.keepKey(&in.updated, in.orders, KeyChange{key, pick(w.table, in.ParentColumns, row)})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// keepKey adds to a set of keys that lasts until the statement ends, and counts it in the transaction's memory.
func (w *Writer) keepKey(keys *Keys, orders types.Orders, change KeyChange) error {
	before := keys.size
	keys.add(orders, change)
	w.reserved += keys.size - before
	return w.tx.Reserve(keys.size - before)
}

// Finish carries out the actions of foreign keys, and those that they set off. It then checks
// deferrable unique keys and foreign keys, or defers their checks to the commit.
func (s *Statement) Finish(ctx context.Context) error {
	removals, err := s.runActions(ctx)
	if err != nil {
		return err
	}
	for _, w := range s.writers {
		for _, recheck := range w.uniqueRechecks {
			if err := s.tx.Check(ctx, recheck); err != nil {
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
		for i := range w.outgoing {
			o := &w.outgoing[i]
			if err := o.verify(ctx, w.table, &o.needed, foreignKey.errNoParent); err != nil {
				return err
			}
		}
		s.tx.Unreserve(w.reserved)
		w.reserved = 0
	}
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
	w := s.Writer(fk.Child)
	return fk.children(ctx, gone, lock.ForNoKeyUpdate, func(child Row, change KeyChange) error {
		if err := s.tx.CheckUnchanged(child.Key, child.Stored); err != nil {
			return err
		}
		values, err := w.follow(fk, child.Values, change, action)
		if err == nil {
			_, err = w.Update(ctx, child, values)
		}
		return err
	})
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
