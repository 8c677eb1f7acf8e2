package functions

import (
	"math"
	"slices"

	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// OrderedSet is an aggregate that is called with WITHIN GROUP. Its function's Args
// are the direct arguments and then the sorted ones.
type OrderedSet struct {
	// Hypothetical ones take a direct argument for each sorted one, of the same
	// type. The others take one sorted argument.
	Hypothetical bool
	Result       func(direct []types.Value, group SortedGroup) (types.Value, error)
}

// SortedGroup is the sorted arguments of each row of a group, in order.
type SortedGroup struct {
	Rows    RowList
	Compare func(a, b []types.Value) int
}

// RowList is rows that are read by position, and need not all be in memory.
type RowList interface {
	Len() int
	At(position int) []types.Value
}

func addOrderedSetAggregates(r *Registry) {
	r.Add(orderedSetOf("mode", takes(types.AnyElement), types.AnyElement, mostFrequent))
	addPercentile(r, "percentile_disc", types.AnyElement, types.AnyArray, discretePercentile)
	addPercentile(r, "percentile_cont", types.Float8, types.Float8.Array, continuousPercentile(betweenFloats))
	addPercentile(r, "percentile_cont", types.Interval, types.Interval.Array, continuousPercentile(betweenIntervals))
}

type orderedSetResult = func(direct []types.Value, group SortedGroup) (types.Value, error)

func orderedSetOf(name string, args []*types.Type, result *types.Type, compute orderedSetResult) Function {
	return Function{Name: name, Args: args, Result: result, OrderedSet: &OrderedSet{Result: compute}}
}

// hypothetical makes an aggregate of a ranking function: what it would give for
// a row of the direct arguments, were that added to the group.
func hypothetical(ranking Function) Function {
	f := orderedSetOf(ranking.Name, takes(types.Any), ranking.Result, func(direct []types.Value, group SortedGroup) (types.Value, error) {
		w := WindowRow{Rows: group.Rows.Len() + 1, Peers: Span{End: 1}}
		for i := range group.Rows.Len() {
			row := group.Rows.At(i)
			order := group.Compare(row, direct)
			if order > 0 {
				break
			}
			w.Peers.End++
			if order == 0 {
				continue
			}
			w.Peers.Start++
			if i == 0 || group.Compare(group.Rows.At(i-1), row) != 0 {
				w.Group++
			}
		}
		return ranking.Window(&w)
	})
	f.Variadic = true
	f.CalledOnNull = true
	f.OrderedSet.Hypothetical = true
	return f
}

// mostFrequent returns the first of the values that occur most often.
func mostFrequent(_ []types.Value, group SortedGroup) (mode types.Value, _ error) {
	start, longest := 0, 0
	for i := range group.Rows.Len() {
		row := group.Rows.At(i)
		if group.Compare(group.Rows.At(start), row) != 0 {
			start = i
		}
		if i+1-start > longest {
			mode = group.Rows.At(start)[0]
			longest = i + 1 - start
		}
	}
	return mode, nil
}

// percentile finds the value at a fraction, from 0 to 1, of at least one row.
type percentile func(rows RowList, fraction float64) (types.Value, error)

func addPercentile(r *Registry, name string, value, values *types.Type, find percentile) {
	fractions := types.Float8.Array
	r.Add(
		orderedSetOf(name, takes(types.Float8, value), value, func(direct []types.Value, group SortedGroup) (types.Value, error) {
			return find.at(group, direct[0])
		}),
		orderedSetOf(name, takes(fractions, value), values, func(direct []types.Value, group SortedGroup) (_ types.Value, err error) {
			if direct[0].IsNull() || group.Rows.Len() == 0 {
				return types.Null, nil
			}
			list := direct[0].List()
			list.Items = slices.Clone(list.Items)
			for i := 0; err == nil && i < len(list.Items); i++ {
				list.Items[i], err = find.at(group, list.Items[i])
			}
			return types.NewList(list), err
		}),
	)
}

func (find percentile) at(group SortedGroup, fraction types.Value) (types.Value, error) {
	switch f := fraction.Float(); {
	case fraction.IsNull():
		return types.Null, nil
	case f < 0 || f > 1 || math.IsNaN(f):
		return types.Null, sqlerr.New(sqlerr.NumericValueOutOfRange, "percentile value %.6g is not between 0 and 1", f)
	case group.Rows.Len() == 0:
		return types.Null, nil
	}
	return find(group.Rows, fraction.Float())
}

func discretePercentile(rows RowList, fraction float64) (types.Value, error) {
	return rows.At(max(int(math.Ceil(fraction*float64(rows.Len()))), 1) - 1)[0], nil
}

func continuousPercentile(between func(low, high types.Value, share float64) (types.Value, error)) percentile {
	return func(rows RowList, fraction float64) (types.Value, error) {
		whole, share := math.Modf(fraction * float64(rows.Len()-1))
		if share == 0 {
			return rows.At(int(whole))[0], nil
		}
		return between(rows.At(int(whole))[0], rows.At(int(whole) + 1)[0], share)
	}
}

func betweenFloats(low, high types.Value, share float64) (types.Value, error) {
	return types.NewFloat(low.Float() + float64(share*(high.Float()-low.Float()))), nil
}

func betweenIntervals(low, high types.Value, share float64) (types.Value, error) {
	step, err := asInterval(high).Sub(asInterval(low))
	if err == nil {
		step, err = step.Multiply(share)
	}
	if err != nil {
		return types.Null, err
	}
	return intervalResult(step.Add(asInterval(low)))
}
