package subscriptions

import (
	"context"

	"github.com/eddydb/eddy/executor/table"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/subscriptions/live"
)

// Unsubscribe drops a subscription at once.
func (r *Registry) Unsubscribe(ctx context.Context, own *storage.Tx, owner live.Owner, id int64) error {
	d, err := r.Definition(own, owner, id)
	if err != nil {
		return err
	}
	return r.drop(ctx, own, []*Definition{d})
}

// UnsubscribeGroup drops all members of a group at once.
func (r *Registry) UnsubscribeGroup(ctx context.Context, own *storage.Tx, owner live.Owner, name string) error {
	r.catchUp()
	var members []*Definition
	r.mu.Lock()
	if g := r.groups[groupKey{owner, name}]; g != nil {
		for s := range g.members {
			members = append(members, s.Definition)
		}
	}
	r.mu.Unlock()
	for w := range own.Writes(storage.PrefixSpan(definitions.Key())) {
		if w.Old != nil || w.Value == nil {
			continue
		}
		d, err := decodeDefinition(definitions.Decode(w.Value))
		if err != nil {
			return err
		}
		if d.Group == name && d.Query.Owner == owner {
			members = append(members, d)
		}
	}
	if len(members) == 0 {
		return sqlerr.New(sqlerr.UndefinedObject, "subscription group \"%s\" does not exist", name)
	}
	return r.drop(ctx, own, members)
}

// drop deletes definitions. Those that own has locked go when it commits, and the others at once.
func (r *Registry) drop(ctx context.Context, own *storage.Tx, dropped []*Definition) error {
	var others selection
	for _, d := range dropped {
		if !d.heldBy(own) {
			others.IDs = append(others.IDs, d.ID)
		} else if err := d.erase(ctx, own); err != nil {
			return err
		}
	}
	defer r.catchUp()
	_, err := r.forwarded.drop(ctx, others)
	return err
}

// DropWhere deletes the subscriptions of some owners, as part of tx.
func (*Registry) DropWhere(ctx context.Context, tx *storage.Tx, matches func(live.Owner) bool) error {
	view := tx.View()
	defer view.Close()
	return definitions.Scan(view, definitions.Key(), func(row table.Row) error {
		d, err := decodeDefinition(row.Values)
		if err != nil || !matches(d.Query.Owner) {
			return err
		}
		return d.erase(ctx, tx)
	})
}

// Erase deletes a subscription, as part of tx.
func Erase(ctx context.Context, tx *storage.Tx, id int64) error {
	d, err := current(tx, id)
	if d == nil {
		return err
	}
	return d.erase(ctx, tx)
}
