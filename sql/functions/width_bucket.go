package functions

import (
	"math"
	"slices"
	"sort"

	"github.com/cockroachdb/apd/v3"

	"github.com/eddydb/eddy/sql/decimal"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

func addWidthBucket(r *Registry) {
	double := types.Float8
	numeric := types.Numeric
	integer := types.Int4
	withThresholds := takes(types.AnyCompatible, types.AnyCompatibleArray)
	r.Add(
		pure("width_bucket", takes(double, double, double, integer), integer, widthBucket(bucketsBelowFloat)),
		pure("width_bucket", takes(numeric, numeric, numeric, integer), integer, widthBucket(bucketsBelowNumeric)),
		Function{Name: "width_bucket", Args: withThresholds, Result: integer, Collated: ForComparison, Specialize: specializeThresholds},
	)
}

func specializeThresholds(f *Function) error {
	order := f.OrderOf(f.Args[0])
	f.Scalar = func(_ *Context, args []types.Value) (types.Value, error) {
		return bucketByThresholds(order, args[0], args[1])
	}
	return nil
}

func bucketByThresholds(order types.Order, x, array types.Value) (types.Value, error) {
	thresholds := array.List()
	switch {
	case len(thresholds.Dims) > 1:
		return types.Null, sqlerr.New(sqlerr.ArraySubscriptError, "thresholds must be one-dimensional array")
	case slices.ContainsFunc(thresholds.Items, types.Value.IsNull):
		return types.Null, sqlerr.New(sqlerr.NullValueNotAllowed, "thresholds array must not contain NULLs")
	}
	bucket := sort.Search(len(thresholds.Items), func(i int) bool { return order.Compare(x, thresholds.Items[i]) < 0 })
	return types.NewInt(int64(bucket)), nil
}

func numberForm(v types.Value) apd.Form {
	switch {
	case v.Kind() == types.KindNumeric:
		return v.Numeric().Form
	case math.IsNaN(v.Float()):
		return apd.NaN
	case isInfinite(v.Float()):
		return apd.Infinite
	}
	return apd.Finite
}

// widthBucket calls bucketsBelow only for an operand between the bounds.
func widthBucket(bucketsBelow func(x, first, last types.Value, count int64) (int64, error)) Scalar {
	return func(_ *Context, args []types.Value) (types.Value, error) {
		x := args[0]
		first := args[1]
		last := args[2]
		count := args[3].Int()
		direction := types.NaturalOrder.Compare(last, first)
		var problem string
		switch {
		case count <= 0:
			problem = "count must be greater than zero"
		case numberForm(x) == apd.NaN || numberForm(first) == apd.NaN || numberForm(last) == apd.NaN:
			problem = "operand, lower bound, and upper bound cannot be NaN"
		case numberForm(first) == apd.Infinite || numberForm(last) == apd.Infinite:
			problem = "lower and upper bounds must be finite"
		case direction == 0:
			problem = "lower bound cannot equal upper bound"
		case types.NaturalOrder.Compare(x, first)*direction < 0:
			return types.NewInt(0), nil
		case types.NaturalOrder.Compare(x, last)*direction < 0:
			below, err := bucketsBelow(x, first, last, count)
			return types.NewInt(min(below+1, count)), err
		case count == math.MaxInt32:
			return types.Null, integerOutOfRange(types.Int4)
		default:
			return types.NewInt(count + 1), nil
		}
		return types.Null, sqlerr.New(sqlerr.InvalidArgumentForWidthBucket, "%s", problem)
	}
}

func bucketsBelowFloat(x, first, last types.Value, count int64) (int64, error) {
	offset, width := x.Float()-first.Float(), last.Float()-first.Float()
	if isInfinite(width) {
		offset = x.Float()/2 - first.Float()/2
		width = last.Float()/2 - first.Float()/2
	}
	return int64(float64(count) * (offset / width)), nil
}

func bucketsBelowNumeric(x, first, last types.Value, count int64) (int64, error) {
	width, err := decimal.Subtract(last.Numeric(), first.Numeric())
	if err != nil {
		return 0, err
	}
	n, err := decimal.Subtract(x.Numeric(), first.Numeric())
	if err == nil {
		n, err = decimal.Multiply(n, apd.New(count, 0))
	}
	if err == nil {
		n, err = decimal.DivideWhole(n, width)
	}
	if err != nil {
		return 0, err
	}
	return n.Int64()
}
