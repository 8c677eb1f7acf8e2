package functions

import (
	"cmp"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"github.com/cockroachdb/apd/v3"

	"github.com/eddydb/eddy/sql/decimal"
	"github.com/eddydb/eddy/sql/sqlerr"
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
		pure("pg_size_bytes", takes(types.Text), types.Int8, sizeInBytes),
		Function{Name: "pg_column_size", Args: takes(types.Any), Result: types.Int4, Volatility: Stable, Specialize: specializeColumnSize},
	)
}

// specializeColumnSize measures a value as it is stored in a row, before compression.
func specializeColumnSize(f *Function) error {
	fixed := int64(f.Args[0].Layout.Length)
	f.Scalar = func(_ *Context, args []types.Value) (types.Value, error) {
		if fixed > 0 {
			return types.NewInt(fixed), nil
		}
		return types.NewInt(int64(len(types.AppendStored(nil, args[0])))), nil
	}
	return nil
}

var (
	writtenSize = regexp.MustCompile(`(?s)^\s*([+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)\s*(.*?)\s*$`)
	sizeUnits   = []string{"bytes", "kb", "mb", "gb", "tb", "pb"}
)

func sizeInBytes(ctx *Context, args []types.Value) (types.Value, error) {
	errInvalid := sqlerr.New(sqlerr.InvalidParameterValue, "invalid size: \"%s\"", args[0].Str())
	parts := writtenSize.FindStringSubmatch(args[0].Str())
	if parts == nil {
		return types.Null, errInvalid
	}
	count, err := types.Numeric.Parse(&ctx.Env, parts[1])
	if err != nil {
		return types.Null, err
	}
	unit := slices.Index(sizeUnits, strings.ToLower(cmp.Or(parts[2], "bytes")))
	if unit < 0 {
		return types.Null, errInvalid.WithDetail("Invalid size unit: \"%s\".", parts[2]).
			WithHint(`Valid units are "bytes", "kB", "MB", "GB", "TB", and "PB".`)
	}
	size, err := decimal.Multiply(count.Numeric(), apd.New(1<<(10*unit), 0))
	if err != nil {
		return types.Null, err
	}
	whole, err := decimal.Round(size, 0, decimal.HalfAwayFromZero).Int64()
	if err != nil {
		return types.Null, errBigintOutOfRange
	}
	return types.NewInt(whole), nil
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
