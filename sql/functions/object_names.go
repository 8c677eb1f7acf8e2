package functions

import (
	"slices"

	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// Names translates between the names and the OIDs of one kind of object.
type Names struct {
	OID func(ctx *Context, written string) (int64, error)
	// Name returns "" if there is none.
	Name func(ctx *Context, oid int64) string
}

// AddNames gives one of types.RegTypes its meaning, its casts and its to_reg function.
func (r *Registry) AddNames(kind *types.Type, names Names) {
	r.names[kind] = names
	parse := func(ctx *Context, args []types.Value) (types.Value, error) {
		return kind.Parse(&ctx.Env, args[0].Str())
	}
	r.AddCasts(Cast{From: kind, To: types.OID}, Cast{From: types.OID, To: kind})
	if kind == types.RegClass {
		for _, from := range takes(types.Text, types.Varchar) {
			r.AddCasts(Cast{From: from, To: kind, Volatility: SessionBound, Convert: parse})
		}
	}
	r.Add(Function{
		Name: "to_" + kind.Name, Args: takes(types.Text), Result: kind, Volatility: SessionBound,
		Scalar: func(ctx *Context, args []types.Value) (types.Value, error) {
			v, err := parse(ctx, args)
			if slices.ContainsFunc(notFound, func(code sqlerr.Code) bool { return sqlerr.Is(err, code) }) {
				return types.Null, nil
			}
			return v, err
		},
	})
}

var notFound = []sqlerr.Code{
	sqlerr.UndefinedTable, sqlerr.UndefinedObject, sqlerr.InvalidSchemaName, sqlerr.UndefinedFunction, sqlerr.AmbiguousFunction,
}

func addObjectNameCasts(r *Registry) {
	r.AddCasts(Cast{From: types.RegProc, To: types.RegProcedure}, Cast{From: types.RegProcedure, To: types.RegProc})
	r.AddCasts(Cast{From: types.RegOper, To: types.RegOperator}, Cast{From: types.RegOperator, To: types.RegOper})
}

// ObjectOID implements types.Relations.
func (ctx *Context) ObjectOID(kind *types.Type, written string) (int64, error) {
	return Builtin().names[kind].OID(ctx, written)
}

// ObjectName implements types.Relations.
func (ctx *Context) ObjectName(kind *types.Type, oid int64) string {
	return Builtin().names[kind].Name(ctx, oid)
}
