package functions

import (
	"math"

	"github.com/eddydb/eddy/sql/types"
)

func addTransactionFunctions(r *Registry) {
	r.Add(Function{
		Name: "pg_export_snapshot", Result: types.Text, Volatility: Volatile,
		Scalar: func(ctx *Context, _ []types.Value) (types.Value, error) {
			name, err := ctx.Session.ExportSnapshot()
			return types.NewString(name), err
		},
	})
	r.Add(Function{
		Name: "txid_current", Result: types.Int8, Volatility: SessionBound,
		Scalar: func(ctx *Context, _ []types.Value) (types.Value, error) {
			id, err := ctx.Session.TransactionID()
			return types.NewInt(id), err
		},
	})
	for _, other := range takes(types.XID, types.Int4) {
		for symbol, equal := range map[string]bool{"=": true, "<>": false} {
			r.Add(pure(symbol, takes(types.XID, other), types.Bool, func(_ *Context, args []types.Value) (types.Value, error) {
				return types.NewBool((uint32(args[0].Int()) == uint32(args[1].Int())) == equal), nil
			}))
		}
	}
}

// XID cuts a transaction's number to 32 bits, which are never 0.
func XID(id int64) types.Value { return types.NewInt((id-1)%math.MaxUint32 + 1) }

// UpsertXmax gives the xmax of a row that an INSERT returns, by whether it was there
// already: the transaction's own number, which is never 0, or else 0.
var UpsertXmax = &Function{
	Name: "xmax", Args: takes(types.Bool), Result: types.XID, Volatility: SessionBound, CalledOnNull: true,
	Scalar: func(ctx *Context, args []types.Value) (types.Value, error) {
		if !args[0].Bool() {
			return types.NewInt(0), nil
		}
		id, err := ctx.Session.TransactionID()
		return XID(id), err
	},
}
