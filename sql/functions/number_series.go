package functions

import (
	"github.com/cockroachdb/apd/v3"

	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

func addNumberSeries(r *Registry) {
	for t, generate := range map[*types.Type]Generator{types.Int4: integerSeries, types.Int8: integerSeries, types.Numeric: numericSeries} {
		r.Add(
			Function{Name: "generate_series", Args: takes(t, t), Result: t, Generator: generate},
			Function{Name: "generate_series", Args: takes(t, t, t), Result: t, Generator: generate},
		)
	}
}

var errZeroSeriesStep = sqlerr.New(sqlerr.InvalidParameterValue, "step size cannot equal zero")

func integerSeries(ctx *Context, args []types.Value, emit func(types.Value) error) error {
	n := args[0].Int()
	stop := args[1].Int()
	step := int64(1)
	if len(args) == 3 {
		step = args[2].Int()
	}
	if step == 0 {
		return errZeroSeriesStep
	}
	for row, inRange := 0, true; inRange && (step > 0 && n <= stop || step < 0 && n >= stop); row++ {
		if err := ctx.pollCancel(row); err != nil {
			return err
		}
		if err := emit(types.NewInt(n)); err != nil {
			return err
		}
		n, inRange = addExact(n, step)
	}
	return nil
}

func numericSeries(ctx *Context, args []types.Value, emit func(types.Value) error) (err error) {
	for i, v := range args {
		role := [...]string{"start value", "stop value", "step size"}[i]
		switch v.Numeric().Form {
		case apd.NaN:
			return sqlerr.New(sqlerr.InvalidParameterValue, "%s cannot be NaN", role)
		case apd.Infinite:
			return sqlerr.New(sqlerr.InvalidParameterValue, "%s cannot be infinity", role)
		}
	}
	n := args[0]
	stop := args[1]
	step := types.NewCompactNumeric(1, 0)
	if len(args) == 3 {
		step = args[2]
	}
	direction := step.Numeric().Sign()
	if direction == 0 {
		return errZeroSeriesStep
	}
	for row := 0; err == nil && types.Numeric.Order.Compare(n, stop) != direction; row++ {
		if err := ctx.pollCancel(row); err != nil {
			return err
		}
		if err := emit(n); err != nil {
			return err
		}
		n, err = addNumerics(n, step)
	}
	return err
}
