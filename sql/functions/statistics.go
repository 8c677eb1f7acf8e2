package functions

import (
	"math"

	"github.com/cockroachdb/apd/v3"

	"github.com/eddydb/eddy/sql/decimal"
	"github.com/eddydb/eddy/sql/types"
)

// spread says which measure of spread an aggregate gives.
type spread struct {
	// lost is the degrees of freedom that are given up: 1 for a sample.
	lost int64
	root bool
}

func addStatisticalAggregates(r *Registry) {
	for name, kind := range map[string]spread{
		"var_pop": {}, "var_samp": {lost: 1}, "variance": {lost: 1},
		"stddev_pop": {root: true}, "stddev_samp": {lost: 1, root: true}, "stddev": {lost: 1, root: true},
	} {
		for _, t := range takes(types.Int2, types.Int4, types.Int8, types.Numeric) {
			r.Add(aggregateOf(name, takes(t), types.Numeric, func() Accumulator { return &exactSpread{spread: kind} }))
		}
		for _, t := range takes(types.Float4, types.Float8) {
			r.Add(aggregateOf(name, takes(t), types.Float8, func() Accumulator { return &floatSpread{spread: kind} }))
		}
	}
	pair := takes(types.Float8, types.Float8)
	r.Add(aggregateOf("regr_count", pair, types.Int8, func() Accumulator { return new(rowCounter) }))
	for name, measure := range regressionMeasures {
		r.Add(aggregateOf(name, pair, types.Float8, func() Accumulator { return &regression{measure: measure} }))
	}
}

// exactSpread works from the exact sums of the values and of their squares.
type exactSpread struct {
	spread
	values, squares exactTotal
}

func (s *exactSpread) Add(ctx *Context, args []types.Value) error {
	v := args[0]
	if v.Kind() == types.KindInt {
		v = integerToNumeric(v)
	}
	square, err := multiplyNumerics(v, v)
	if err == nil {
		err = s.squares.Add(ctx, []types.Value{square})
	}
	if err != nil {
		return err
	}
	return s.values.Add(ctx, args)
}

func (s *exactSpread) Merge(later Accumulator) error {
	other := later.(*exactSpread)
	if err := s.values.Merge(&other.values); err != nil {
		return err
	}
	return s.squares.Merge(&other.squares)
}

func (s *exactSpread) Result(*Context) (types.Value, error) {
	rows := s.values.rows
	if rows <= s.lost {
		return types.Null, nil
	}
	return numericResult(s.of(s.values.sum.Numeric(), s.squares.sum.Numeric(), apd.New(rows, 0), apd.New(rows-s.lost, 0)))
}

func (s spread) of(sum, squares, rows, freedom *apd.Decimal) (*apd.Decimal, error) {
	var err error
	apply := func(op func(a, b *apd.Decimal) (*apd.Decimal, error), a, b *apd.Decimal) (result *apd.Decimal) {
		if err == nil {
			result, err = op(a, b)
		}
		return result
	}
	deviation := apply(decimal.Subtract, apply(decimal.Multiply, rows, squares), apply(decimal.Multiply, sum, sum))
	variance := apply(decimal.Divide, deviation, apply(decimal.Multiply, rows, freedom))
	switch {
	case err != nil || variance.Form != apd.Finite:
		return variance, err
	case deviation.Sign() <= 0:
		return apd.New(0, 0), nil
	case s.root:
		return decimal.SqrtToScale(variance, decimal.Scale(variance)), nil
	}
	return variance, nil
}

// moments is a sum, and a sum of squared deviations from the mean. It is updated
// by the method of Youngs and Cramer, with PostgreSQL's order of operations, on
// which the last digits depend. Conversions keep the compiler from fusing them.
type moments struct{ sum, squares float64 }

// add takes the nth value, and returns n times its deviation from the new mean.
func (m *moments) add(x, n float64, weigh func(float64) float64) (deviation float64, err error) {
	wasFinite := !isInfinite(m.sum) && !isInfinite(x)
	m.sum += x
	deviation = float64(x*n) - m.sum
	if n > 1 {
		m.squares += weigh(deviation * deviation)
	}
	if isInfinite(m.sum) || isInfinite(m.squares) || math.IsNaN(x) {
		m.squares = math.NaN()
		if wasFinite && !math.IsNaN(x) {
			return 0, errFloatOverflow
		}
	}
	return deviation, nil
}

type floatSpread struct {
	spread
	moments
	rows float64
}

func (s *floatSpread) Add(_ *Context, args []types.Value) error {
	s.rows++
	_, err := s.add(args[0].Float(), s.rows, func(square float64) float64 { return square / (s.rows * (s.rows - 1)) })
	return err
}

func (s *floatSpread) Result(*Context) (types.Value, error) {
	freedom := s.rows - float64(s.lost)
	switch {
	case freedom <= 0:
		return types.Null, nil
	case s.root:
		return types.NewFloat(math.Sqrt(s.squares / freedom)), nil
	}
	return types.NewFloat(s.squares / freedom), nil
}

// regression is the state of the aggregates over pairs of y and x.
type regression struct {
	x, y           moments
	rows, products float64
	measure        func(r *regression) (result float64, defined bool)
}

var regressionMeasures = map[string]func(r *regression) (float64, bool){
	"regr_avgx":  func(r *regression) (float64, bool) { return r.x.sum / r.rows, true },
	"regr_avgy":  func(r *regression) (float64, bool) { return r.y.sum / r.rows, true },
	"regr_sxx":   func(r *regression) (float64, bool) { return r.x.squares, true },
	"regr_syy":   func(r *regression) (float64, bool) { return r.y.squares, true },
	"regr_sxy":   func(r *regression) (float64, bool) { return r.products, true },
	"covar_pop":  func(r *regression) (float64, bool) { return r.products / r.rows, true },
	"covar_samp": func(r *regression) (float64, bool) { return r.products / (r.rows - 1), r.rows > 1 },
	"regr_slope": func(r *regression) (float64, bool) { return r.products / r.x.squares, r.x.squares != 0 },
	"regr_intercept": func(r *regression) (float64, bool) {
		return (r.y.sum - r.x.sum*r.products/r.x.squares) / r.rows, r.x.squares != 0
	},
	"corr": func(r *regression) (float64, bool) {
		return r.products / math.Sqrt(r.x.squares*r.y.squares), r.x.squares != 0 && r.y.squares != 0
	},
	"regr_r2": func(r *regression) (float64, bool) {
		if r.y.squares == 0 {
			return 1, r.x.squares != 0
		}
		return r.products * r.products / (r.x.squares * r.y.squares), r.x.squares != 0
	},
}

func (r *regression) Add(_ *Context, args []types.Value) error {
	r.rows++
	weigh := func(product float64) float64 { return float64(product * (1 / (r.rows * (r.rows - 1)))) }
	dy, err := r.y.add(args[0].Float(), r.rows, weigh)
	if err != nil {
		return err
	}
	dx, err := r.x.add(args[1].Float(), r.rows, weigh)
	if math.IsNaN(r.x.squares + r.y.squares) {
		r.products = math.NaN()
	} else if r.rows > 1 {
		r.products += weigh(dx * dy)
	}
	return err
}

func (r *regression) Result(*Context) (types.Value, error) {
	if result, defined := r.measure(r); defined && r.rows > 0 {
		return types.NewFloat(result), nil
	}
	return types.Null, nil
}
