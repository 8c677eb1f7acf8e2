package executor

import (
	"slices"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/memory"
	"github.com/eddydb/eddy/sql/types"
)

// largeValue is the size from which a value that an expression has made counts in the budget.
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

// largeValues has the size of each site's latest result.
type largeValues struct {
	sizes  map[*site]int
	memory memory.Account
}

func (f *frame) holdLarge(at *site, size int) error {
	if f.large == nil {
		f.large = &largeValues{sizes: map[*site]int{}, memory: f.Memory.Account()}
	}
	grown := size - f.large.sizes[at]
	if grown < 0 {
		f.large.memory.Shrink(-grown)
	} else if err := f.large.memory.Grow(grown); err != nil {
		return err
	}
	f.large.sizes[at] = size
	return f.poll()
}
