package executor

import (
	"cmp"
	"slices"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/types"
)

// largeValue is the size from which a value that an expression has made counts towards MaxQueryMemory.
const largeValue = 64 << 10

func variesInSize(t *types.Type) bool { return t != nil && t.Size < 0 }

// site identifies, by its address, a compiled expression that may read or make a large value.
type site byte

// siteOf returns nil for a function whose values are all small.
func siteOf(function *functions.Function) *site {
	if variesInSize(function.Result) || slices.ContainsFunc(function.Args, variesInSize) {
		return new(site)
	}
	return nil
}

func weighed(evaluate evaluator) evaluator {
	at := new(site)
	return func(f *frame) (types.Value, error) {
		v, err := evaluate(f)
		if err == nil {
			err = f.weigh(at, v)
		}
		return v, err
	}
}

// weigh takes each result of a site. A large one can have taken long, so the statement can be
// cancelled after it; and it stays in a slot, so it counts as held until the site's next.
func (f *frame) weigh(at *site, v types.Value) error {
	if f.large == nil && (v.Inline() || v.Footprint() < largeValue) {
		return f.step()
	}
	return f.holdLarge(at, v.Footprint())
}

func (f *frame) holdLarge(at *site, size int) error {
	if f.large == nil {
		f.large = map[*site]int{}
	}
	grown := size - f.large[at]
	f.large[at] = size
	return cmp.Or(f.poll(), (&account{frame: f}).grow(grown))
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
