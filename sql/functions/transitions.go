package functions

import (
	"math"
	"slices"

	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// addTransitionFunctions adds the functions from which PostgreSQL builds its aggregates, for users to build theirs.
// Those whose state has the type internal are left out.
func addTransitionFunctions(r *Registry) {
	for prefix, t := range map[string]*types.Type{
		"int2": types.Int2, "int4": types.Int4, "int8": types.Int8, "float4": types.Float4, "float8": types.Float8, "oid": types.OID,
		"numeric_": types.Numeric, "text_": types.Text, "bpchar_": types.Bpchar, "array_": types.AnyArray, "enum_": types.AnyEnum,
		"date_": types.Date, "time_": types.Time, "timetz_": types.TimeTZ, "interval_": types.Interval,
		"timestamp_": types.Timestamp, "timestamptz_": types.TimestampTZ,
	} {
		r.Add(extremeOfTwo(prefix+"larger", t, greaterIn), extremeOfTwo(prefix+"smaller", t, lesserIn))
	}
	r.Add(extremeOfTwo("boolor_statefunc", types.Bool, greaterIn), extremeOfTwo("booland_statefunc", types.Bool, lesserIn))
	addCountingTransitions(r)
	addSpreadTransitions(r)
	addRegressionTransitions(r)
}

func extremeOfTwo(name string, t *types.Type, choose func(types.Order) combiner) Function {
	return Function{Name: name, Args: takes(t, t), Result: t, Collated: ForComparison, Specialize: func(f *Function) error {
		pick := choose(f.OrderOf(f.Args[0]))
		f.Scalar = func(_ *Context, args []types.Value) (types.Value, error) { return pick(args[0], args[1]) }
		return requireEquality(f.Args[0].Innermost())
	}}
}

func addCountingTransitions(r *Registry) {
	bigint := types.Int8
	for name, step := range map[string]int64{"int8inc": 1, "int8dec": -1} {
		count := func(_ *Context, args []types.Value) (types.Value, error) {
			return addBigints(args[0], types.NewInt(step))
		}
		r.Add(pure(name, takes(bigint), bigint, count), pure(name+"_any", takes(bigint, types.Any), bigint, count))
	}
	for _, t := range takes(types.Int2, types.Int4) {
		r.Add(
			onNull(pure(t.Name+"_sum", takes(bigint, t), bigint, addUnlessNull)),
			pure(t.Name+"_avg_accum", takes(bigint.Array, t), bigint.Array, countingAndSumming(1)),
			pure(t.Name+"_avg_accum_inv", takes(bigint.Array, t), bigint.Array, countingAndSumming(-1)),
		)
	}
	r.Add(
		pure("int4_avg_combine", takes(bigint.Array, bigint.Array), bigint.Array, combineCountsAndSums),
		pure("int8_avg", takes(bigint.Array), types.Numeric, ofCountAndSum(func(count, sum types.Value) (types.Value, error) {
			mean := exactMean{exactTotal{sum: integerToNumeric(sum), rows: count.Int()}}
			return mean.Result(nil)
		})),
		pure("int2int4_sum", takes(bigint.Array), bigint, ofCountAndSum(func(_, sum types.Value) (types.Value, error) { return sum, nil })),
	)
}

func addUnlessNull(_ *Context, args []types.Value) (types.Value, error) {
	switch {
	case args[0].IsNull():
		return args[1], nil
	case args[1].IsNull():
		return args[0], nil
	}
	return addBigints(args[0], args[1])
}

// stateItems returns the items of an array that holds a state. Users write its first value, so it may have any shape.
func stateItems(state types.Value, count int, element *types.Type) ([]types.Value, error) {
	list := state.List()
	if len(list.Dims) != 1 || len(list.Items) != count || slices.ContainsFunc(list.Items, types.Value.IsNull) {
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, "expected %d-element %s array", count, element.Name)
	}
	return list.Items, nil
}

// countingAndSumming adds a row to a state of a count and a sum, or with -1 takes one out.
func countingAndSumming(sign int64) Scalar {
	return func(ctx *Context, args []types.Value) (types.Value, error) {
		row := types.NewArray([]types.Value{types.NewInt(sign), types.NewInt(sign * args[1].Int())})
		return combineCountsAndSums(ctx, []types.Value{args[0], row})
	}
}

func combineCountsAndSums(_ *Context, states []types.Value) (types.Value, error) {
	totals := []types.Value{types.NewInt(0), types.NewInt(0)}
	for _, state := range states {
		items, err := stateItems(state, len(totals), types.Int8)
		for i := 0; err == nil && i < len(totals); i++ {
			totals[i], err = addBigints(totals[i], items[i])
		}
		if err != nil {
			return types.Null, err
		}
	}
	return types.NewArray(totals), nil
}

// ofCountAndSum returns a final function, which gives NULL for no rows.
func ofCountAndSum(result combiner) Scalar {
	return func(_ *Context, args []types.Value) (types.Value, error) {
		items, err := stateItems(args[0], 2, types.Int8)
		if err != nil || items[0].Int() == 0 {
			return types.Null, err
		}
		return result(items[0], items[1])
	}
}

// floatState is an Accumulator that an array of floats can stand for.
type floatState interface {
	Accumulator
	// fields points to what the array's items are.
	fields() []*float64
}

func (s *floatSpread) fields() []*float64 { return []*float64{&s.rows, &s.sum, &s.squares} }

func (r *regression) fields() []*float64 {
	return []*float64{&r.rows, &r.x.sum, &r.x.squares, &r.y.sum, &r.y.squares, &r.products}
}

func loadFloats(state floatState, array types.Value) error {
	fields := state.fields()
	items, err := stateItems(array, len(fields), types.Float8)
	for i, item := range items {
		*fields[i] = item.Float()
	}
	return err
}

func storeFloats(state floatState) types.Value {
	var items []types.Value
	for _, field := range state.fields() {
		items = append(items, types.NewFloat(*field))
	}
	return types.NewArray(items)
}

func floatTransition(name string, start func() floatState, args ...*types.Type) Function {
	array := types.Float8.Array
	return pure(name, append(takes(array), args...), array, func(ctx *Context, args []types.Value) (types.Value, error) {
		state := start()
		if err := loadFloats(state, args[0]); err != nil {
			return types.Null, err
		}
		err := state.Add(ctx, args[1:])
		return storeFloats(state), err
	})
}

func floatFinal(name string, start func() floatState) Function {
	return pure(name, takes(types.Float8.Array), types.Float8, func(ctx *Context, args []types.Value) (types.Value, error) {
		state := start()
		if err := loadFloats(state, args[0]); err != nil {
			return types.Null, err
		}
		return state.Result(ctx)
	})
}

// meanOfSpread is the mean of the rows of a floatSpread.
type meanOfSpread struct{ floatSpread }

func (m *meanOfSpread) Result(ctx *Context) (types.Value, error) {
	mean := floatMean{sum: m.sum, rows: m.rows}
	return mean.Result(ctx)
}

func addSpreadTransitions(r *Registry) {
	array := types.Float8.Array
	start := func() floatState { return new(floatSpread) }
	r.Add(
		floatTransition("float4_accum", start, types.Float4),
		floatTransition("float8_accum", start, types.Float8),
		pure("float8_combine", takes(array, array), array, combineSpreads),
		floatFinal("float8_avg", func() floatState { return new(meanOfSpread) }),
	)
	for name, kind := range map[string]spread{
		"var_pop": {}, "var_samp": {lost: 1}, "stddev_pop": {root: true}, "stddev_samp": {lost: 1, root: true},
	} {
		r.Add(floatFinal("float8_"+name, func() floatState { return &floatSpread{spread: kind} }))
	}
}

// combineSpreads adds the two sums of squares, and what the distance between the two means contributes.
func combineSpreads(_ *Context, args []types.Value) (_ types.Value, err error) {
	var a, b floatSpread
	if err := loadFloats(&a, args[0]); err != nil {
		return types.Null, err
	}
	if err := loadFloats(&b, args[1]); err != nil {
		return types.Null, err
	}
	if a.rows == 0 {
		return args[1], nil
	}
	if b.rows == 0 {
		return args[0], nil
	}
	both := floatSpread{rows: a.rows + b.rows}
	both.sum, err = addFloats(a.sum, b.sum)
	distance := a.sum/a.rows - b.sum/b.rows
	both.squares = a.squares + b.squares + a.rows*b.rows*distance*distance/both.rows
	if math.IsInf(both.squares, 0) && !isInfinite(a.squares) && !isInfinite(b.squares) {
		return types.Null, errFloatOverflow
	}
	return storeFloats(&both), err
}

func addRegressionTransitions(r *Registry) {
	r.Add(floatTransition("float8_regr_accum", func() floatState { return new(regression) }, types.Float8, types.Float8))
	for name, measure := range regressionMeasures {
		r.Add(floatFinal("float8_"+name, func() floatState { return &regression{measure: measure} }))
	}
}
