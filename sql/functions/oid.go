package functions

import (
	"math"

	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

func addOIDFunctions(r *Registry) {
	unsigned := converting(func(v types.Value) types.Value { return types.NewInt(int64(uint32(v.Int()))) })
	signed := converting(func(v types.Value) types.Value { return types.NewInt(int64(int32(v.Int()))) })
	for _, t := range append(takes(types.OID), types.RegTypes...) {
		r.AddCasts(
			Cast{From: types.Int2, To: t, Convert: unsigned},
			Cast{From: types.Int4, To: t, Convert: unsigned},
			Cast{From: types.Int8, To: t, Convert: bigintToOID},
			Cast{From: t, To: types.Int4, Coercion: Assignment, Convert: signed},
			Cast{From: t, To: types.Int8, Coercion: Assignment},
		)
	}
	r.AddComparisons(types.OID, types.TID, types.OIDVector, types.Int2Vector)
	r.AddMinMax(types.OID, types.TID)
}

func bigintToOID(_ *Context, args []types.Value) (types.Value, error) {
	if n := args[0].Int(); n < 0 || n > math.MaxUint32 {
		return types.Null, sqlerr.New(sqlerr.NumericValueOutOfRange, "OID out of range")
	}
	return args[0], nil
}
