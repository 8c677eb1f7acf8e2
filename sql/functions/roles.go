package functions

import (
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

// These serve the built-in views, of which a live query is bound again after any DDL.
func addRoleFunctions(r *Registry) {
	r.Add(
		Function{
			Name: "eddy.role_name", Args: takes(types.Int8), Result: types.Text, Volatility: Stable,
			Scalar: func(ctx *Context, args []types.Value) (types.Value, error) {
				return types.NewString(ctx.Rights.Catalog.NameOfRole(schema.ID(args[0].Int()))), nil
			},
		},
		Function{
			Name: "eddy.acts_as", Args: takes(types.Int8), Result: types.Bool, Volatility: Stable,
			Scalar: func(ctx *Context, args []types.Value) (types.Value, error) {
				return types.NewBool(!ctx.SharesRole() && ctx.Rights.ActsAs(schema.ID(args[0].Int()))), nil
			},
		},
	)
}
