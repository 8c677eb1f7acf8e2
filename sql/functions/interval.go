package functions

import (
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/sql/types/datetime"
)

func addIntervalFunctions(r *Registry) {
	interval := types.Interval
	r.AddComparisons(interval)
	r.AddMinMax(interval)
	for name, apply := range map[string]func(datetime.Interval) (datetime.Interval, error){
		"-":                datetime.Interval.Negate,
		"justify_days":     datetime.Interval.JustifyDays,
		"justify_hours":    datetime.Interval.JustifyHours,
		"justify_interval": datetime.Interval.Justify,
	} {
		r.Add(pure(name, takes(interval), interval, func(_ *Context, args []types.Value) (types.Value, error) {
			return intervalResult(apply(asInterval(args[0])))
		}))
	}
	r.Add(
		pure("+", takes(interval, interval), interval, func(_ *Context, args []types.Value) (types.Value, error) {
			return intervalResult(asInterval(args[0]).Add(asInterval(args[1])))
		}),
		pure("-", takes(interval, interval), interval, func(_ *Context, args []types.Value) (types.Value, error) {
			return intervalResult(asInterval(args[0]).Sub(asInterval(args[1])))
		}),
		pure("*", takes(interval, types.Float8), interval, func(_ *Context, args []types.Value) (types.Value, error) {
			return intervalResult(asInterval(args[0]).Multiply(args[1].Float()))
		}),
		pure("*", takes(types.Float8, interval), interval, func(_ *Context, args []types.Value) (types.Value, error) {
			return intervalResult(asInterval(args[1]).Multiply(args[0].Float()))
		}),
		pure("/", takes(interval, types.Float8), interval, divideInterval),
		pure("date_trunc", takes(types.Text, interval), interval, func(_ *Context, args []types.Value) (types.Value, error) {
			return intervalResult(asInterval(args[1]).Truncate(args[0].Str()))
		}),
		pure("isfinite", takes(interval), types.Bool, func(*Context, []types.Value) (types.Value, error) {
			return types.NewBool(true), nil // the type has no infinities
		}),
		aggregateOf("sum", takes(interval), interval, func() Accumulator { return &intervalTotal{} }),
		aggregateOf("avg", takes(interval), interval, func() Accumulator { return &intervalTotal{average: true} }),
	)
}

func divideInterval(_ *Context, args []types.Value) (types.Value, error) {
	if args[1].Float() == 0 {
		return types.Null, sqlerr.New(sqlerr.DivisionByZero, "division by zero")
	}
	return intervalResult(asInterval(args[0]).Divide(args[1].Float()))
}

// intervalTotal is the state of sum and avg.
type intervalTotal struct {
	sum     datetime.Interval
	count   int64
	average bool
}

func (t *intervalTotal) Add(_ *Context, args []types.Value) (err error) {
	t.count++
	t.sum, err = t.sum.Add(asInterval(args[0]))
	return err
}

func (t *intervalTotal) Result(*Context) (types.Value, error) {
	switch {
	case t.count == 0:
		return types.Null, nil
	case t.average:
		return intervalResult(t.sum.Divide(float64(t.count)))
	}
	return intervalResult(t.sum, nil)
}

func asInterval(v types.Value) datetime.Interval { return datetime.Interval(v.Interval()) }

func intervalResult(i datetime.Interval, err error) (types.Value, error) {
	if err != nil {
		return types.Null, err
	}
	return types.NewInterval(types.Duration(i)), nil
}
