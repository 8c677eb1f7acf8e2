package functions

import (
	"math/big"

	"github.com/cockroachdb/apd/v3"

	"github.com/eddydb/eddy/sql/decimal"
	"github.com/eddydb/eddy/sql/types"
)

func addSizeFunctions(r *Registry) {
	r.Add(
		pure("pg_size_pretty", takes(types.Int8), types.Text, converting(func(v types.Value) types.Value {
			return prettySize(apd.New(v.Int(), 0))
		})),
		pure("pg_size_pretty", takes(types.Numeric), types.Text, converting(func(v types.Value) types.Value {
			return prettySize(v.Numeric())
		})),
	)
}

// prettySize writes a number of bytes in the first unit of which it has fewer than 10240.
func prettySize(bytes *apd.Decimal) types.Value {
	if bytes.Form != apd.Finite {
		return types.NewString(bytes.Text('f') + " PB")
	}
	limit, size := big.NewInt(10240), decimal.Round(bytes, 0, decimal.TowardZero).Coeff.MathBigInt()
	if size.Cmp(limit) < 0 {
		return types.NewString(bytes.Text('f') + " bytes")
	}
	var unit string
	var rounded big.Int
	for _, unit = range []string{"kB", "MB", "GB", "TB", "PB"} {
		if rounded.Rsh(rounded.Add(size, big.NewInt(512)), 10).Cmp(limit) < 0 {
			break
		}
		size.Rsh(size, 10)
	}
	if bytes.Negative {
		rounded.Neg(&rounded)
	}
	return types.NewString(rounded.String() + " " + unit)
}
