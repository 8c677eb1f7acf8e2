package subscriptions

import (
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/subscriptions/live"
)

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

// Named returns the id of one of owner's subscriptions, which own may not have committed yet.
func (r *Registry) Named(own *storage.Tx, owner live.Owner, name string) (int64, error) {
	stored, err := own.Current(nameKey(owner, name))
	if err != nil {
		return 0, err
	}
	if stored == nil {
		return 0, sqlerr.New(sqlerr.UndefinedObject, "subscription \"%s\" does not exist", name)
	}
	return names.Decode(stored)[3].Int(), nil
}

// IDOf returns the id of one of owner's subscriptions, or 0 if the view has none of that name.
func IDOf(view *storage.View, owner live.Owner, name string) (int64, error) {
	stored, err := view.Get(nameKey(owner, name))
	if stored == nil {
		return 0, err
	}
	return names.Decode(stored)[3].Int(), nil
}
