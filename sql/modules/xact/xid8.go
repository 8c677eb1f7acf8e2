package xact

import (
	"cmp"
	"encoding/binary"
	"strconv"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/modules/typed"
	"github.com/eddydb/eddy/sql/types"
)

// signBit is flipped in the integer that holds a number, so that it sorts as if it had no sign.
const signBit = 1 << 63

var (
	xid8 = typed.Type[uint64]{
		Get: func(v types.Value) uint64 { return uint64(v.Int()) ^ signBit },
		Put: func(id uint64) types.Value { return types.NewInt(int64(id ^ signBit)) },
	}.Define(types.Type{OID: 5069, ArrayOID: 271, Name: "xid8", Size: 8, Ordered: true, RoutinePrefix: "xid8"}, typed.Forms[uint64]{
		Parse:  func(_ *types.Env, text string) uint64 { return typed.Must(types.ParseTransactionID(text, "xid8", 64)) },
		Format: func(_ *types.Env, id uint64) string { return strconv.FormatUint(id, 10) },
		Decode: (*typed.Reader).Uint64,
		Encode: binary.BigEndian.AppendUint64,
	})

	// txid is a number as the older functions have it, in a bigint.
	txid = typed.Type[uint64]{
		Type: types.Int8,
		Get:  func(v types.Value) uint64 { return uint64(v.Int()) },
		Put:  func(id uint64) types.Value { return types.NewInt(int64(id)) },
	}
)

// Add is the package's module.
func Add(r *functions.Registry) {
	r.AddType(xid8.Type)
	r.AddMinMax(xid8.Type)
	r.AddCasts(typed.Cast(xid8, typed.Integer(types.XID), functions.Explicit, func(id uint64) int64 { return int64(uint32(id)) }))
	r.Add(
		typed.Binary("xid8cmp", xid8, xid8, typed.Int4, func(a, b uint64) int64 { return int64(cmp.Compare(a, b)) }),
		typed.With(functions.SessionBound, typed.Function("pg_current_xact_id", nil, xid8, currentID)),
		ifAssigned("pg_current_xact_id_if_assigned", xid8),
		ifAssigned("txid_current_if_assigned", txid),
	)
	addSnapshots(r, "pg_", xid8, types.Type{OID: 5038, ArrayOID: 5039})
	addSnapshots(r, "txid_", txid, types.Type{OID: 2970, ArrayOID: 2949})
}

func currentID(ctx *functions.Context, _ []types.Value) uint64 {
	return uint64(typed.Must(ctx.Session.TransactionID()))
}

// ifAssigned returns a function that numbers a transaction only if it has written, since PostgreSQL would have numbered that.
func ifAssigned(name string, id typed.Type[uint64]) functions.Function {
	read := func(ctx *functions.Context, _ []types.Value) types.Value {
		if !ctx.Session.Info().DeservesTransactionID() {
			return types.Null
		}
		return id.Put(currentID(ctx, nil))
	}
	return typed.With(functions.SessionBound, typed.Function(name, nil, typed.Raw(id.Type), read))
}
