package functions

import (
	"math"
	"time"

	"github.com/cockroachdb/apd/v3"

	"github.com/eddydb/eddy/sql/decimal"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/sql/types/datetime"
)

// fieldReader reads the field that args[0] names from args[1].
type fieldReader func(ctx *Context, args []types.Value) (datetime.Field, error)

func addExtract(r *Registry) {
	for _, f := range timestampFlavors {
		read := func(ctx *Context, args []types.Value) (datetime.Field, error) {
			return asTimestamp(args[1]).Extract(args[0].Str(), f.shownZone(ctx))
		}
		addExtraction(r, f.Type, f.calendar, read, read)
	}
	addExtraction(r, types.Interval, Immutable, intervalField, intervalField)
	addExtraction(r, types.Date, Immutable, dateField, midnightField)
}

func addExtraction(r *Registry, t *types.Type, volatility Volatility, extract, datePart fieldReader) {
	args := takes(types.Text, t)
	r.Add(
		Function{Name: "extract", Args: args, Result: types.Numeric, Volatility: volatility, Scalar: extract.as(numericField)},
		Function{Name: "date_part", Args: args, Result: types.Float8, Volatility: volatility, Scalar: datePart.as(floatField)},
	)
}

func intervalField(_ *Context, args []types.Value) (datetime.Field, error) {
	return asInterval(args[1]).Extract(args[0].Str())
}

func dateField(_ *Context, args []types.Value) (datetime.Field, error) {
	return asDate(args[1]).Extract(args[0].Str())
}

// midnightField gives a date the hour that date_part finds in it and extract refuses.
func midnightField(_ *Context, args []types.Value) (datetime.Field, error) {
	midnight, err := asDate(args[1]).Midnight(time.UTC)
	if err != nil {
		return datetime.Field{}, err
	}
	return midnight.Extract(args[0].Str(), nil)
}

func (read fieldReader) as(number func(datetime.Field) (types.Value, error)) Scalar {
	return func(ctx *Context, args []types.Value) (types.Value, error) {
		field, err := read(ctx, args)
		if err != nil || field.Undefined {
			return types.Null, err
		}
		return number(field)
	}
}

func numericField(field datetime.Field) (types.Value, error) {
	whole := types.NewCompactNumeric(field.Whole, 0)
	switch {
	case field.Infinite != 0:
		return types.NewNumeric(decimal.Infinity(field.Infinite < 0)), nil
	case field.Per == 0:
		return whole, nil
	case field.Per == datetime.Millisecond:
		return addNumerics(whole, types.NewCompactNumeric(field.Part, 3))
	case field.Per == datetime.Second:
		return addNumerics(whole, types.NewCompactNumeric(field.Part, 6))
	}
	fraction, err := decimal.Divide(apd.New(field.Part, 0), apd.New(field.Per, 0))
	if err != nil {
		return types.Null, err
	}
	return addNumerics(whole, types.NewNumeric(fraction))
}

func floatField(field datetime.Field) (types.Value, error) {
	switch {
	case field.Infinite != 0:
		return types.NewFloat(math.Inf(field.Infinite)), nil
	case field.Per == 0:
		return types.NewFloat(float64(field.Whole)), nil
	}
	return types.NewFloat(float64(field.Whole) + float64(field.Part)/float64(field.Per)), nil
}
