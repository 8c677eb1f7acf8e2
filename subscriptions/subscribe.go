package subscriptions

import (
	"context"
	"errors"
	"math"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage"
)

// Subscribe stores a definition and sets its id. It takes effect at once, unless
// it needs what the caller's transaction, own, has yet to commit. The store must be current.
func (r *Registry) Subscribe(ctx context.Context, own *storage.Tx, d *Definition) error {
	d.Node = r.store.Node()
	if !r.caughtUp.Load() {
		r.catchUp()
		r.caughtUp.Store(true)
	}
	needsOwnDDL := own.HasDefinitions() && !d.runsIn(r.store.Catalog())
	nameIsLocked := d.Name != "" && own.Holds(d.nameKey())
	if needsOwnDDL || nameIsLocked {
		_, err := r.put(ctx, own, d)
		return err
	}
	out, err := r.forwarded.put(ctx, putRequest{d, d.After})
	d.ID = out.ID
	if err == nil && out.Effect == kept && !r.renew(own, d) { // it has expired, which the leader cannot know for another node
		if err := r.drop(ctx, own, []*Definition{d}); err != nil {
			return err
		}
		return r.Subscribe(ctx, own, d)
	}
	if err != nil || out.Effect == kept || d.RowLevel() {
		return err
	}
	err = r.awaitStart(ctx, d)
	if err != nil && out.Effect == created {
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
	if r.engine.Admit() == nil {
		return nil
	}
	r.catchUp()
	return r.engine.Admit()
}

func (r *Registry) count() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.byID) + len(r.inFeeds)
}

// renew restarts the ttl of the subscription that has d's ID, and reports false if it has already expired.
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
	err := r.with(d.Query.Owner, d.ID, func(s *subscription) {
		started = s
		s.fetches++
	})
	if err != nil {
		return nil // it has been dropped already, as it might have been a moment later
	}
	defer func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		started.fetches--
		started.renewed = r.clock.Now()
	}()
	return started.live.AwaitStart(ctx)
}
