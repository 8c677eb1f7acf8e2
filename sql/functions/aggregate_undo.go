package functions

import (
	"slices"

	"github.com/cockroachdb/apd/v3"

	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// Reversible is an Accumulator from which any row can be taken again, after which
// its result is exactly as if that had never been added.
type Reversible interface {
	Accumulator
	Remove(args []types.Value) error
}

// Reversible returns what starts the aggregate in that form, or nil.
func (f *Function) Reversible() func() Reversible {
	mean := f.Name == "avg"
	switch {
	case f.Name == "count":
		return func() Reversible { return new(rowCounter) }
	case f.Name != "sum" && !mean:
		return nil
	case f.Result == types.Interval:
		return func() Reversible { return &intervalTotal{average: mean} }
	case f.Result == types.Int8:
		return func() Reversible { return new(integerTotal) }
	case f.Result == types.Numeric:
		return func() Reversible { return &totalByScale{mean: mean} }
	}
	return nil
}

// Extreme returns Less or Greater if the aggregate's result is its least or its
// greatest argument, and otherwise 0.
func (f *Function) Extreme() Comparison {
	switch f.Name {
	case "min", "bool_and", "every":
		return Less
	case "max", "bool_or":
		return Greater
	}
	return 0
}

func (c *rowCounter) Remove([]types.Value) error {
	c.rows--
	return nil
}

func (t *intervalTotal) Remove(args []types.Value) (err error) {
	t.count--
	t.sum, err = t.sum.Sub(asInterval(args[0]))
	return err
}

// integerTotal sums integers of at most 32 bits.
type integerTotal struct {
	sum  types.Value
	rows int64
}

func (t *integerTotal) Add(_ *Context, args []types.Value) (err error) {
	t.rows++
	t.sum, err = addBigints(t.sum, args[0])
	return err
}

func (t *integerTotal) Remove(args []types.Value) (err error) {
	t.rows--
	t.sum, err = addBigints(t.sum, types.NewInt(-args[0].Int()))
	return err
}

func (t *integerTotal) Result(*Context) (types.Value, error) {
	if t.rows == 0 {
		return types.Null, nil
	}
	return t.sum, nil
}

// totalByScale sums the numerics of each scale apart, since a sum has the greatest
// scale among its terms. NaN and the infinities are parts too, and are only counted.
type totalByScale struct {
	parts []scaledTotal
	mean  bool
}

type scaledTotal struct {
	scale int32 // negative unless finite
	exactTotal
}

func scaleOf(v types.Value) int32 {
	if _, scale, compact := v.CompactNumeric(); compact {
		return scale
	}
	switch d := v.Numeric(); {
	case d.Form == apd.Finite:
		return -d.Exponent
	case d.Form != apd.Infinite:
		return -1
	case d.Negative:
		return -2
	}
	return -3
}

func (t *totalByScale) Add(_ *Context, args []types.Value) error {
	return t.change(args[0], +1, addNumerics)
}

func (t *totalByScale) Remove(args []types.Value) error {
	return t.change(args[0], -1, subtractNumerics)
}

func (t *totalByScale) change(v types.Value, rows int64, apply func(a, b types.Value) (types.Value, error)) (err error) {
	if v.Kind() == types.KindInt {
		v = integerToNumeric(v)
	}
	scale := scaleOf(v)
	i := slices.IndexFunc(t.parts, func(part scaledTotal) bool { return part.scale == scale })
	if i < 0 {
		t.parts = append(t.parts, scaledTotal{scale, exactTotal{v, 1}})
		return nil
	}
	t.parts[i].rows += rows
	if t.parts[i].rows == 0 {
		t.parts = slices.Delete(t.parts, i, i+1)
	} else if scale >= 0 {
		t.parts[i].sum, err = apply(t.parts[i].sum, v)
	}
	return err
}

func (t *totalByScale) Result(ctx *Context) (types.Value, error) {
	var whole exactMean
	for i := range t.parts {
		if err := whole.exactTotal.Merge(&t.parts[i].exactTotal); err != nil {
			return types.Null, err
		}
	}
	if t.mean {
		return whole.Result(ctx)
	}
	return whole.sum, nil
}

// OnlyValue is a scalar subquery as an aggregate over its rows. SQL cannot name it.
var OnlyValue = &Function{CalledOnNull: true, Aggregate: func() Accumulator { return new(onlyValue) }}

// SeveralRows returns the error of a scalar subquery that has more than one.
func SeveralRows() error {
	return sqlerr.New(sqlerr.CardinalityViolation, "more than one row returned by a subquery used as an expression")
}

type onlyValue struct {
	value types.Value
	found bool
}

func (o *onlyValue) Add(_ *Context, args []types.Value) error {
	if o.found {
		return SeveralRows()
	}
	o.value = args[0]
	o.found = true
	return nil
}

func (o *onlyValue) Result(*Context) (types.Value, error) { return o.value, nil }
