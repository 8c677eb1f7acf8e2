package lsn

import (
	"encoding/binary"
	"fmt"
	"math/big"
	"strconv"
	"strings"

	"github.com/cockroachdb/apd/v3"

	"github.com/eddydb/eddy/sql/decimal"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/modules/typed"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// signBit is flipped in the integer that holds a position, so that it sorts as if it had no sign.
const signBit = 1 << 63

// Type is pg_lsn.
var Type = typed.Type[uint64]{
	Get: func(v types.Value) uint64 { return uint64(v.Int()) ^ signBit },
	Put: func(position uint64) types.Value { return types.NewInt(int64(position ^ signBit)) },
}.Define(types.Type{OID: 3220, ArrayOID: 3221, Name: "pg_lsn", Size: 8, Ordered: true}, typed.Forms[uint64]{
	Parse: func(_ *types.Env, text string) uint64 { return parse(text) },
	Format: func(_ *types.Env, position uint64) string {
		return fmt.Sprintf("%X/%X", position>>32, uint32(position))
	},
	Decode: (*typed.Reader).Uint64,
	Encode: binary.BigEndian.AppendUint64,
})

func parse(text string) (position uint64) {
	high, low, _ := strings.Cut(text, "/")
	for _, half := range []string{high, low} {
		n, err := strconv.ParseUint(half, 16, 32)
		if err != nil || len(half) > 8 {
			sqlerr.Abort(types.InvalidInput("pg_lsn", text))
		}
		position = position<<32 | n
	}
	return position
}

// Add is the package's module.
func Add(r *functions.Registry) {
	r.AddType(Type.Type)
	addServerPositions(r)
	r.AddMinMax(Type.Type)
	plus := typed.Binary("+", Type, typed.Numeric, Type, func(position uint64, bytes *apd.Decimal) uint64 {
		return ofNumeric(typed.Must(decimal.Add(toNumeric(position), bytes)))
	})
	r.Add(
		plus, typed.Swapped("+", plus), typed.Unary("pg_lsn", typed.Numeric, Type, ofNumeric),
		typed.Binary("-", Type, typed.Numeric, Type, func(position uint64, bytes *apd.Decimal) uint64 {
			return ofNumeric(typed.Must(decimal.Subtract(toNumeric(position), bytes)))
		}),
	)
	r.AddAs(typed.Binary("-", Type, Type, typed.Numeric, func(a, b uint64) *apd.Decimal {
		return typed.Must(decimal.Subtract(toNumeric(a), toNumeric(b)))
	}), "pg_wal_lsn_diff")
}

func toNumeric(position uint64) *apd.Decimal { return decimal.New(new(big.Int).SetUint64(position), 0) }

func ofNumeric(d *apd.Decimal) uint64 {
	if d.Form != apd.Finite {
		typed.Fail(sqlerr.FeatureNotSupported, "cannot convert %s to pg_lsn", d)
	}
	position, err := strconv.ParseUint(decimal.Round(d, 0, decimal.HalfAwayFromZero).Text('f'), 10, 64)
	if err != nil {
		typed.Fail(sqlerr.InvalidParameterValue, "pg_lsn out of range")
	}
	return position
}
