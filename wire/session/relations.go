package session

import (
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/types"
)

// relations implements types.Relations, with a session's catalog, search path and rights as they are at each call.
type relations struct{ session *Session }

func (r relations) context() *functions.Context {
	s := r.session
	ctx := &functions.Context{Catalog: s.Store.Catalog(), Database: s.database, SearchPath: s.searchPath(), Rights: s.rights()}
	if s.tx != nil {
		ctx.Catalog = s.tx.Catalog()
	}
	return ctx
}

func (r relations) ObjectOID(kind *types.Type, written string) (int64, error) {
	return r.context().ObjectOID(kind, written)
}

func (r relations) ObjectName(kind *types.Type, oid int64) string {
	return r.context().ObjectName(kind, oid)
}
