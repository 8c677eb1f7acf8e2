package executor

import (
	"context"
	"slices"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/types"
)

// largeValue is the size from which a value that an expression has made counts towards MaxQueryMemory.
const largeValue = 64 << 10

func variesInSize(t *types.Type) bool { return t != nil && t.Size < 0 }

func mayHandleLarge(function *functions.Function) bool {
	return variesInSize(function.Result) || slices.ContainsFunc(function.Args, variesInSize)
}

// site identifies a compiled expression by its address.
type site byte

// weighed is for an expression that may read or make a large value. Since that can take
// long, the statement can be cancelled after it; and since the result stays in a slot, it counts as
// held until the expression's next one.
func weighed(evaluate evaluator) evaluator {
	at := new(site)
	return func(f *frame) (types.Value, error) {
		v, err := evaluate(f)
		if err != nil || v.Inline() {
			return v, err
		}
		return v, f.weigh(at, v)
	}
}

// weighedCall is a weighed call in one closure, which is quick for small numerics and strings.
func weighedCall(function *functions.Function, arguments func(*frame) ([]types.Value, error)) evaluator {
	at := new(site)
	return func(f *frame) (types.Value, error) {
		values, err := arguments(f)
		if values == nil {
			return types.Null, err
		}
		v, err := function.Scalar(f.Context, values)
		if err != nil {
			return v, err
		} else if v.Inline() || f.large == nil && v.Kind() == types.KindString && len(v.Str()) < largeValue {
			return v, f.step()
		}
		return v, f.weigh(at, v)
	}
}

func (f *frame) weigh(at *site, v types.Value) error {
	size := v.Footprint()
	if size < largeValue && f.large == nil {
		return f.step()
	} else if f.Context.Cancel.Err() != nil {
		return context.Cause(f.Context.Cancel)
	} else if f.large == nil {
		f.large = map[*site]int{}
	}
	grown := size - f.large[at]
	f.large[at] = size
	return (&account{frame: f}).grow(grown)
}

// growth says which rows can make an aggregate's state larger.
type growth uint8

const (
	growsNever growth = iota
	growsWithWideNumbers
	growsAlways
)

func growthOf(aggregate *functions.Function) growth {
	switch {
	case aggregate.Result == types.Numeric:
		return growsWithWideNumbers
	case variesInSize(aggregate.Result):
		return growsAlways
	}
	return growsNever
}

func (g growth) possible(args []types.Value) bool {
	return g == growsAlways || g == growsWithWideNumbers && !args[0].Inline()
}

// accumulate adds a row to an aggregate's state, and accounts for what that grows by.
func (a *account) accumulate(state functions.Accumulator, args []types.Value) error {
	growing, grows := state.(functions.Growing)
	if !grows {
		return state.Add(a.frame.Context, args)
	}
	before := growing.Size()
	if err := state.Add(a.frame.Context, args); err != nil {
		return err
	}
	return a.grow(growing.Size() - before)
}
