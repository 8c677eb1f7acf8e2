package session

import "github.com/eddydb/eddy/sql/functions"

// relations implements types.Relations, with a session's catalog and search path as they are at each call.
type relations struct{ session *Session }

func (r relations) context() *functions.Context {
	s := r.session
	ctx := &functions.Context{Catalog: s.Store.Catalog(), Database: s.database, SearchPath: s.searchPath()}
	if s.tx != nil {
		ctx.Catalog = s.tx.Catalog()
	}
	return ctx
}

func (r relations) RelationOID(written string) (int64, error) {
	return r.context().RelationOID(written)
}

func (r relations) RelationName(oid int64) string { return r.context().RelationName(oid) }

func (r relations) TypeOID(written string) (int64, error) { return r.context().TypeOID(written) }

func (r relations) UserTypeName(oid int64) string { return r.context().UserTypeName(oid) }
