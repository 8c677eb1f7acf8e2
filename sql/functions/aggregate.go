package functions

import (
	"github.com/eddydb/eddy/sql/decimal"
	"github.com/eddydb/eddy/sql/types"
)

func addAggregates(r *Registry) {
	newCounter := func() Accumulator { return new(rowCounter) }
	r.Add(
		aggregateOf("count", nil, types.Int8, newCounter),
		aggregateOf("count", takes(types.Any), types.Int8, newCounter),

		aggregateOf("sum", takes(types.Int2), types.Int8, folding(addBigints)),
		aggregateOf("sum", takes(types.Int4), types.Int8, folding(addBigints)),
		aggregateOf("sum", takes(types.Int8), types.Numeric, func() Accumulator { return new(exactTotal) }),
		aggregateOf("sum", takes(types.Numeric), types.Numeric, func() Accumulator { return new(exactTotal) }),
		aggregateOf("sum", takes(types.Float4), types.Float4, rowByRow(folding(addFloatValues[float32]))),
		aggregateOf("sum", takes(types.Float8), types.Float8, rowByRow(folding(addFloatValues[float64]))),

		aggregateOf("bool_or", takes(types.Bool), types.Bool, folding(greaterIn(types.Bool.Order))),
		aggregateOf("any_value", takes(types.AnyElement), types.AnyElement, folding(keepFirst)),
	)
	for name, combine := range map[string]func(a, b int64) int64{
		"bit_and": func(a, b int64) int64 { return a & b },
		"bit_or":  func(a, b int64) int64 { return a | b },
		"bit_xor": func(a, b int64) int64 { return a ^ b },
	} {
		for _, t := range takes(types.Int2, types.Int4, types.Int8) {
			r.Add(aggregateOf(name, takes(t), t, folding(func(a, b types.Value) (types.Value, error) {
				return types.NewInt(combine(a.Int(), b.Int())), nil
			})))
		}
	}
	r.AddAs(aggregateOf("bool_and", takes(types.Bool), types.Bool, folding(lesserIn(types.Bool.Order))), "every")
	for _, t := range takes(types.Int2, types.Int4, types.Int8, types.Numeric) {
		r.Add(aggregateOf("avg", takes(t), types.Numeric, func() Accumulator { return new(exactMean) }))
	}
	for _, t := range takes(types.Float4, types.Float8) {
		r.Add(aggregateOf("avg", takes(t), types.Float8, func() Accumulator { return new(floatMean) }))
	}
	r.AddMinMax(types.Int2, types.Int4, types.Int8, types.Float4, types.Float8, types.Numeric, types.Text)
}

func aggregateOf(name string, args []*types.Type, result *types.Type, start func() Accumulator) Function {
	return Function{Name: name, Args: args, Result: result, Aggregate: start}
}

// AddMinMax gives each type the min and max aggregates.
func (r *Registry) AddMinMax(ordered ...*types.Type) {
	for _, t := range ordered {
		r.Add(extremeOf("min", t, lesserIn), extremeOf("max", t, greaterIn))
	}
}

// combiner folds one more value into a state.
type combiner func(state, next types.Value) (types.Value, error)

// extremeOf returns min or max for a type, which may be a placeholder.
func extremeOf(name string, t *types.Type, choose func(types.Order) combiner) Function {
	f := aggregateOf(name, takes(t), t, folding(choose(t.Order)))
	f.Collated = ForComparison
	f.Specialize = func(f *Function) error {
		actual := f.Args[0]
		f.Aggregate = folding(choose(f.OrderOf(actual)))
		return requireEquality(actual.Innermost())
	}
	return f
}

// lesserIn and greaterIn choose the later of two equals, such as 1.0 and 1.00.
func lesserIn(order types.Order) combiner {
	return func(a, b types.Value) (types.Value, error) {
		if order.Compare(a, b) < 0 {
			return a, nil
		}
		return b, nil
	}
}

func greaterIn(order types.Order) combiner {
	return func(a, b types.Value) (types.Value, error) {
		if order.Compare(a, b) > 0 {
			return a, nil
		}
		return b, nil
	}
}

func keepFirst(first, _ types.Value) (types.Value, error) { return first, nil }

var errBigintOutOfRange = integerOutOfRange(types.Int8)

func addBigints(a, b types.Value) (types.Value, error) {
	sum, ok := addExact(a.Int(), b.Int())
	if !ok {
		return types.Null, errBigintOutOfRange
	}
	return types.NewInt(sum), nil
}

func addFloatValues[T float](a, b types.Value) (types.Value, error) {
	sum, err := addFloats(T(a.Float()), T(b.Float()))
	return types.NewFloat(float64(sum)), err
}

type rowCounter struct{ rows int64 }

func (c *rowCounter) Add(*Context, []types.Value) error {
	c.rows++
	return nil
}

func (c *rowCounter) Result(*Context) (types.Value, error) { return types.NewInt(c.rows), nil }

// fold starts from the first value and combines each later one into it, by an
// operation that is associative.
type fold struct {
	state   types.Value
	combine combiner
}

func folding(combine combiner) func() Accumulator {
	return func() Accumulator { return &fold{combine: combine} }
}

func (f *fold) Add(_ *Context, args []types.Value) (err error) {
	if f.state.IsNull() {
		f.state = args[0]
		return nil
	}
	f.state, err = f.combine(f.state, args[0])
	return err
}

func (f *fold) Result(*Context) (types.Value, error) { return f.state, nil }

// exactTotal sums integers or numerics as a numeric.
type exactTotal struct {
	sum  types.Value
	rows int64
}

func (t *exactTotal) Add(_ *Context, args []types.Value) (err error) {
	v := args[0]
	if v.Kind() == types.KindInt {
		v = integerToNumeric(v)
	}
	t.rows++
	if t.rows > 1 {
		v, err = addNumerics(t.sum, v)
	}
	t.sum = v
	return err
}

func (t *exactTotal) Result(*Context) (types.Value, error) { return t.sum, nil }

type exactMean struct{ exactTotal }

func (m *exactMean) Result(*Context) (types.Value, error) {
	if m.rows == 0 {
		return types.Null, nil
	}
	return numericResult(decimal.Divide(m.sum.Numeric(), types.NewCompactNumeric(m.rows, 0).Numeric()))
}

type floatMean struct{ sum, rows float64 }

func (m *floatMean) Add(_ *Context, args []types.Value) (err error) {
	m.rows++
	m.sum, err = addFloats(m.sum, args[0].Float())
	return err
}

func (m *floatMean) Result(*Context) (types.Value, error) {
	if m.rows == 0 {
		return types.Null, nil
	}
	return types.NewFloat(m.sum / m.rows), nil
}
