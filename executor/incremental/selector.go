package incremental

import (
	"cmp"

	"github.com/eddydb/eddy/executor"
	"github.com/eddydb/eddy/planner/dataflow"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/types"
)

// selector computes the keys in a route that a query's rows must have.
type selector struct {
	*route
	matches      []dataflow.Match
	values       []executor.Evaluators
	lower, upper executor.Evaluators // may be empty
}

func (c *compiler) selector(scan *plan.Scan, spec *dataflow.Route) *selector {
	s := &selector{route: c.route(scan, spec), matches: spec.Matches}
	for _, m := range spec.Matches {
		s.values = append(s.values, c.kit.Exprs(m.Values...))
	}
	if spec.Lower != nil {
		s.lower = c.kit.Exprs(spec.Lower)
	}
	if spec.Upper != nil {
		s.upper = c.kit.Exprs(spec.Upper)
	}
	return s
}

// hashes appends the hash of each key that a qualifying row may have.
func (s *selector) hashes(r *run, dst []uint64) (_ []uint64, err error) {
	r.key = r.key[:0]
	return s.complete(r, dst, 0)
}

// complete appends the hashes of the keys that start with r.key, which holds the values of the matches before match.
func (s *selector) complete(r *run, dst []uint64, match int) ([]uint64, error) {
	if match == len(s.matches) {
		return append(dst, hashOf(r.key)), nil
	}
	prefix := len(r.key)
	if len(s.values[match]) == 0 { // IS NULL
		r.key = s.orders[match].AppendKey(r.key, types.Null)
		return s.complete(r, dst, match+1)
	}
	for i, evaluate := range s.values[match] {
		v, err := evaluate(r.Frame)
		items := []types.Value{v}
		if s.matches[match].Values[i].Op == plan.Items && !v.IsNull() {
			items = v.List().Items
		}
		for n := 0; err == nil && n < len(items); n++ {
			if !items[n].IsNull() {
				r.key = s.orders[match].AppendKey(r.key[:prefix], items[n])
				dst, err = s.complete(r, dst, match+1)
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return dst, nil
}

// bounds returns keys between which that of the ranged column lies.
func (s *selector) bounds(r *run) (low, high string, err error) {
	bound := func(e executor.Evaluators) (key string) {
		if len(e) > 0 && err == nil {
			var v types.Value
			v, err = r.value(e)
			key = string(s.orders[len(s.matches)].AppendKey(nil, v))
		}
		return key
	}
	low = bound(s.lower)
	high = cmp.Or(bound(s.upper), string(types.KeyNull))
	return low, high, err
}
