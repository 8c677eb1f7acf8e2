package functions

import "github.com/eddydb/eddy/sql/types"

// Each period of OVERLAPS is its two ends, or a start and a length.
func addOverlaps(r *Registry) {
	for _, t := range takes(types.Timestamp, types.TimestampTZ, types.Time, types.TimeTZ) {
		for _, first := range takes(t, types.Interval) {
			for _, second := range takes(t, types.Interval) {
				r.Add(Function{
					Name: "overlaps", Args: takes(t, first, t, second), Result: types.Bool, CalledOnNull: true,
					Specialize: specializeOverlaps,
				})
			}
		}
	}
}

func specializeOverlaps(f *Function) error {
	add, err := f.registry.ResolveOperator("+", f.Args[0], types.Interval)
	if err != nil {
		return err
	}
	if f.Args[1] == types.Interval || f.Args[3] == types.Interval {
		f.Volatility = add.Volatility
	}
	f.Scalar = func(ctx *Context, args []types.Value) (_ types.Value, err error) {
		var starts, ends [2]types.Value
		for i := range starts {
			start, end := args[2*i], args[2*i+1]
			if end.Kind() == types.KindInterval && start.IsNull() {
				end = types.Null
			} else if end.Kind() == types.KindInterval {
				end, err = add.Scalar(ctx, []types.Value{start, end})
				if err != nil {
					return types.Null, err
				}
			}
			starts[i] = start
			ends[i] = end
			if f.Args[0].Order.Compare(start, end) > 0 { // which puts a NULL last
				starts[i] = end
				ends[i] = start
			}
		}
		return overlap(f.Args[0].Order, starts, ends), nil
	}
	return nil
}

func overlap(times types.Order, starts, ends [2]types.Value) types.Value {
	earlier := 0
	order := times.Compare(starts[0], starts[1])
	if order > 0 {
		earlier = 1
	}
	switch {
	case starts[0].IsNull() || starts[1].IsNull() || ends[earlier].IsNull():
		return types.Null
	case order != 0 && times.Compare(starts[1-earlier], ends[earlier]) < 0:
		return types.NewBool(true)
	case ends[1-earlier].IsNull():
		return types.Null
	}
	return types.NewBool(order == 0)
}
