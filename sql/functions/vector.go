package functions

import (
	"slices"

	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// VectorConstructor returns the function behind ARRAY[...] cast to oidvector or int2vector.
func VectorConstructor(t *types.Type, nested bool) *Function {
	f := &Function{Name: "array", Result: t, CalledOnNull: true}
	f.Scalar = func(_ *Context, args []types.Value) (types.Value, error) {
		if nested || slices.ContainsFunc(args, types.Value.IsNull) {
			return types.Null, sqlerr.New(sqlerr.DatatypeMismatch, "array is not a valid %s", t)
		}
		// An int2vector compares as an array, bounds and all, so one made in this way equals none from the catalogs.
		if t == types.Int2Vector {
			return arrayFrom(1, slices.Clone(args))
		}
		return types.NewVector(slices.Clone(args)), nil
	}
	return f
}
