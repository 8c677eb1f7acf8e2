package subscriptions

import (
	"context"
	"errors"
	"math"

	"github.com/eddydb/eddy/executor/table"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/subscriptions/live"
)

// Subscribe stores a definition and sets its id. It takes effect at once, unless
// it needs what the caller's transaction, own, has yet to commit. The store must be current.
func (r *Registry) Subscribe(ctx context.Context, own *storage.Tx, d *Definition) error {
	d.Node = r.store.Node()
	if !r.caughtUp.Load() {
		r.catchUp()
		r.caughtUp.Store(true)
	}
	if own.HasDefinitions() && !d.runsIn(r.store.Catalog()) || d.Name != "" && own.Holds(d.nameKey()) {
		_, err := r.put(ctx, own, d)
		return err
	}
	out, err := r.forwarded.put(ctx, submission{d, d.After})
	d.ID = out.ID
	if err == nil && out.Did == kept && !r.renew(own, d) { // which only its own node knows
		if err := r.drop(ctx, own, []*Definition{d}); err != nil {
			return err
		}
		return r.Subscribe(ctx, own, d)
	}
	if err != nil || out.Did == kept || d.RowLevel() {
		return err
	}
	if err = r.awaitStart(ctx, d); err != nil && out.Did == created {
		return errors.Join(err, r.drop(context.WithoutCancel(ctx), own, []*Definition{d}))
	}
	return err
}

// effect is what a SUBSCRIBE did.
type effect uint8

const (
	created effect = iota
	replaced
	kept
)

// put sets d's id and stores it, unless an equal definition has its name.
func (r *Registry) put(ctx context.Context, tx *storage.Tx, d *Definition) (effect, error) {
	if d.Name != "" {
		named, err := names.Lock(ctx, tx, d.nameKey())
		if err != nil {
			return kept, err
		}
		if named.Key != nil {
			d.ID = named.Values[3].Int()
			if r.renew(tx, d) {
				return r.replace(ctx, tx, d)
			}
			if err := d.erase(ctx, tx); err != nil {
				return kept, err
			}
		}
	}
	err := r.checkRoom()
	if err != nil {
		return kept, err
	}
	d.ID, _, err = r.store.Counter(schema.Shared, IDCounter).Next(math.MaxInt64)
	if err != nil {
		return kept, err
	}
	return created, d.insert(ctx, tx)
}

func (r *Registry) checkRoom() error {
	if r.count() >= r.limits.Count {
		r.catchUp() // some may just have been dropped
		if r.count() >= r.limits.Count {
			return sqlerr.New(sqlerr.ProgramLimitExceeded, "a server can have at most %d subscriptions", r.limits.Count).
				WithHint("Use UNSUBSCRIBE, or a shorter ttl.")
		}
	}
	return nil
}

func (r *Registry) count() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.byID) + len(r.members)
}

// renew restarts the ttl of d's namesake, and reports false if that has run out.
func (r *Registry) renew(tx *storage.Tx, d *Definition) bool {
	return r.with(d.Query.Owner, d.ID, func(s *subscription) { s.renewed = r.clock.Now() }) == nil || tx.Holds(definitionKey(d.ID))
}

func (r *Registry) replace(ctx context.Context, tx *storage.Tx, d *Definition) (effect, error) {
	old, err := definitions.Lock(ctx, tx, definitionKey(d.ID))
	if err != nil {
		return kept, err
	}
	existing, err := decodeDefinition(old.Values)
	if err != nil {
		return kept, err
	}
	if !existing.Query.SameStatement(&d.Query) {
		return kept, sqlerr.New(sqlerr.DuplicateObject, "subscription \"%s\" already exists with a different query", d.Name).
			WithHint("Use another name, or UNSUBSCRIBE %d first.", d.ID)
	}
	d.Reader = existing.Reader
	row, err := d.encode()
	if err != nil || row[1].Str() == old.Values[1].Str() {
		return kept, err
	}
	return replaced, definitions.Put(ctx, tx, old, row)
}

// awaitStart waits for a subscription's first result, which counts as using it.
func (r *Registry) awaitStart(ctx context.Context, d *Definition) error {
	var started *subscription
	if err := r.with(d.Query.Owner, d.ID, func(s *subscription) { started, s.fetches = s, s.fetches+1 }); err != nil {
		return nil // it has been dropped already, as it might have been a moment later
	}
	defer func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		started.fetches, started.renewed = started.fetches-1, r.clock.Now()
	}()
	return started.live.AwaitStart(ctx)
}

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
		if d, err := decodeDefinition(definitions.Decode(w.Value)); err != nil {
			return err
		} else if d.Group == name && d.Query.Owner == owner {
			members = append(members, d)
		}
	}
	if len(members) == 0 {
		return sqlerr.New(sqlerr.UndefinedObject, "subscription group \"%s\" does not exist", name)
	}
	return r.drop(ctx, own, members)
}

// drop deletes definitions: in own those that it has locked, the others at once.
func (r *Registry) drop(ctx context.Context, own *storage.Tx, doomed []*Definition) error {
	var others selection
	for _, d := range doomed {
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

// Definition returns one of owner's subscriptions, which own may not have committed yet.
func (r *Registry) Definition(own *storage.Tx, owner live.Owner, id int64) (*Definition, error) {
	d, err := uncommitted(own, id)
	if d != nil && d.Query.Owner != owner {
		return nil, errUnknown(id)
	}
	if d == nil && err == nil {
		err = r.with(owner, id, func(s *subscription) { d = s.Definition })
	}
	return d, err
}

// DropWhere deletes the subscriptions of some owners, as part of tx.
func (*Registry) DropWhere(ctx context.Context, tx *storage.Tx, doomed func(live.Owner) bool) error {
	view := tx.View()
	defer view.Close()
	return definitions.Scan(view, definitions.Key(), func(row table.Row) error {
		d, err := decodeDefinition(row.Values)
		if err != nil || !doomed(d.Query.Owner) {
			return err
		}
		return d.erase(ctx, tx)
	})
}
