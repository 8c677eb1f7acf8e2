package functions

import (
	"cmp"
	"math"

	"github.com/cockroachdb/apd/v3"

	"github.com/eddydb/eddy/sql/decimal"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// RangeOrder compares value with base plus sign times offset, where sign is 1 or
// -1 and nothing is NULL. It finds the edges of a RANGE frame.
type RangeOrder func(ctx *Context, value, base, offset types.Value, sign int) (int, error)

var errInvalidRangeOffset = sqlerr.New(sqlerr.InvalidPrecedingOrFollowing, "invalid preceding or following size in window function")

// ResolveRange returns the type that the offset of a RANGE frame is cast to, and
// how it applies to the sort key.
func (r *Registry) ResolveRange(key, offset *types.Type) (*types.Type, RangeOrder, error) {
	const unsupported = "RANGE with offset PRECEDING/FOLLOWING is not supported for column type %s"
	var order RangeOrder
	wanted := key
	switch key {
	case types.Int2, types.Int4, types.Int8:
		order = integerRange
		if offset != types.Unknown {
			wanted = types.Int8
		}
	case types.Float4, types.Float8:
		wanted = types.Float8
		order = floatRange
	case types.Numeric:
		order = numericRange
	case types.Date, types.Timestamp, types.TimestampTZ, types.Interval:
		wanted = types.Interval
		order = r.calendarRange(key)
	case types.Time, types.TimeTZ:
		wanted = types.Interval
		order = clockFlavor{key}.rangeOrder
	default:
		return nil, nil, sqlerr.New(sqlerr.FeatureNotSupported, unsupported, key)
	}
	if !r.coerces(offset, wanted) {
		return nil, nil, sqlerr.New(sqlerr.FeatureNotSupported, unsupported+" and offset type %s", key, offset).
			WithHint("Cast the offset value to an appropriate type.")
	}
	return wanted, order, nil
}

func integerRange(_ *Context, value, base, offset types.Value, sign int) (int, error) {
	if offset.Int() < 0 {
		return 0, errInvalidRangeOffset
	}
	edge, ok := addExact(base.Int(), int64(sign)*offset.Int())
	if !ok {
		return -sign, nil
	}
	return cmp.Compare(value.Int(), edge), nil
}

func floatRange(_ *Context, value, base, offset types.Value, sign int) (int, error) {
	if offset.Float() < 0 || math.IsNaN(offset.Float()) {
		return 0, errInvalidRangeOffset
	}
	edge := base.Float() + float64(sign)*offset.Float()
	if math.IsNaN(edge) && !math.IsNaN(base.Float()) {
		return orderFromInfinity(math.IsNaN(value.Float())), nil
	}
	return types.Float8.Order.Compare(value, types.NewFloat(edge)), nil
}

func numericRange(_ *Context, value, base, offset types.Value, sign int) (int, error) {
	distance := offset.Numeric()
	if distance.Sign() < 0 || distance.Form == apd.NaN {
		return 0, errInvalidRangeOffset
	}
	if sign < 0 {
		distance = decimal.Negate(distance)
	}
	edge, err := addNumerics(base, types.NewNumeric(distance))
	if err != nil {
		return 0, err
	}
	if edge.Numeric().Form == apd.NaN && base.Numeric().Form != apd.NaN {
		return orderFromInfinity(value.Numeric().Form == apd.NaN), nil
	}
	return types.Numeric.Order.Compare(value, edge), nil
}

// orderFromInfinity is the order against an infinity that an infinite offset has
// moved the other way: every number is on that edge, and NaN is after it.
func orderFromInfinity(isNaN bool) int {
	if isNaN {
		return 1
	}
	return 0
}

// calendarRange uses the type's own + and -. A date counts as its midnight.
func (r *Registry) calendarRange(key *types.Type) RangeOrder {
	add := exactOverload(r.overloadsOf("+"), takes(key, types.Interval))
	subtract := exactOverload(r.overloadsOf("-"), takes(key, types.Interval))
	zero := types.NewInterval(types.Duration{})
	return func(ctx *Context, value, base, offset types.Value, sign int) (int, error) {
		if types.Interval.Order.Compare(offset, zero) < 0 {
			return 0, errInvalidRangeOffset
		}
		move := add
		if sign < 0 {
			move = subtract
		}
		edge, err := move.Scalar(ctx, []types.Value{base, offset})
		if err == nil && key == types.Date {
			value, err = add.Scalar(ctx, []types.Value{value, zero})
		}
		return move.Result.Order.Compare(value, edge), err
	}
}
