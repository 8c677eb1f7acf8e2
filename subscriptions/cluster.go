package subscriptions

import (
	"context"
	"slices"
	"time"

	"github.com/eddydb/eddy/storage"
)

// In a cluster, a subscription is assigned to the node that fetched it last, and is dormant on the others. So its
// query costs only that node anything, and no node sends diffs that its reader has already had from another.

// forwardedRequests are the changes to definitions, which the leader makes for any node.
type forwardedRequests struct {
	put  storage.ForwardedRequest[putRequest, putResponse]
	drop storage.ForwardedRequest[selection, struct{}]
	move storage.ForwardedRequest[selection, struct{}]
}

// putRequest is a Definition with what is not stored of it.
type putRequest struct {
	Definition *Definition
	After      *int64
}

type putResponse struct {
	ID     int64
	Effect effect
}

// selection is the subscriptions that a request is about, and the node that asks.
type selection struct {
	IDs  []int64
	Node string
	// Expired leaves alone those that are in use, or that have gone to another node.
	Expired bool
}

func (r *Registry) newForwardedRequests() forwardedRequests {
	return forwardedRequests{
		put: storage.NewForwardedRequest(r.store, "subscribe", func(ctx context.Context, s putRequest) (out putResponse, err error) {
			s.Definition.After = s.After
			err = r.store.Update(func(tx *storage.Tx) (err error) {
				if err := tx.KeepDatabaseFor(ctx, s.Definition.Node, s.Definition.Query.Database); err != nil {
					return err
				}
				out.Effect, err = r.put(ctx, tx, s.Definition)
				return err
			})
			return putResponse{s.Definition.ID, out.Effect}, err
		}),
		drop: storage.NewForwardedRequest(r.store, "unsubscribe", r.forEach(r.dropOne)),
		move: storage.NewForwardedRequest(r.store, "move subscriptions", r.forEach(moveOne)),
	}
}

// forEach returns a handler that changes the selected subscriptions that still exist, in one transaction.
func (r *Registry) forEach(
	change func(context.Context, *storage.Tx, *Definition, selection) error,
) storage.ForwardedRequest[selection, struct{}] {
	return func(ctx context.Context, selected selection) (struct{}, error) {
		slices.Sort(selected.IDs) // so that two cannot deadlock
		return struct{}{}, r.store.Update(func(tx *storage.Tx) error {
			for _, id := range selected.IDs {
				d, err := current(tx, id)
				if d != nil {
					err = change(ctx, tx, d, selected)
				}
				if err != nil {
					return err
				}
			}
			return nil
		})
	}
}

func (r *Registry) dropOne(ctx context.Context, tx *storage.Tx, d *Definition, selected selection) error {
	if !selected.Expired {
		return d.erase(ctx, tx)
	}
	if d.Node != selected.Node && !r.store.ResponsibleFor(d.Node) {
		return nil
	}
	tx.SetLockTimeout(time.Millisecond) // an open transaction may be redefining it
	before := tx.Savepoint()
	if d.erase(ctx, tx) != nil {
		tx.RollbackTo(before)
	}
	return nil
}

func moveOne(ctx context.Context, tx *storage.Tx, d *Definition, to selection) error {
	old, err := definitions.Lock(ctx, tx, definitionKey(d.ID))
	if old.Key == nil {
		return err
	}
	d, err = decodeDefinition(old.Values)
	if err != nil || d.Node == to.Node {
		return err
	}
	d.Node = to.Node
	row, err := d.encode()
	if err != nil {
		return err
	}
	return definitions.Put(ctx, tx, old, row)
}

func (r *Registry) isLocal(d *Definition) bool { return d.Node == r.store.Node() }

// moveHere moves subscriptions to this node.
func (r *Registry) moveHere(ctx context.Context, ids ...int64) error {
	defer r.catchUp()
	_, err := r.forwarded.move(ctx, selection{IDs: ids, Node: r.store.Node()})
	return err
}

// remoteMembers returns the members of a group that are assigned to other nodes.
func (r *Registry) remoteMembers(key groupKey) (ids []int64) {
	r.catchUp()
	r.mu.Lock()
	defer r.mu.Unlock()
	if g := r.groups[key]; g != nil && g.remote > 0 {
		for s := range g.members {
			if !r.isLocal(s.Definition) {
				ids = append(ids, s.ID)
			}
		}
	}
	return ids
}
