package functions

import (
	"iter"
	"math"
	"slices"

	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// OpenLower and OpenUpper stand for the bounds that a slice leaves out. No subscript has their values.
var OpenLower, OpenUpper = types.NewInt(math.MinInt64), types.NewInt(math.MaxInt64)

func subscriptError(format string, args ...any) *sqlerr.Error {
	return sqlerr.New(sqlerr.ArraySubscriptError, format, args...)
}

var errSubscriptCount = subscriptError("wrong number of array subscripts")

// Subscript returns the function of an array and its subscripts. A slice has two for each dimension.
func Subscript(array *types.Type, slice bool) *Function {
	if slice {
		return &Function{Name: "[:]", Result: array, Scalar: func(_ *Context, args []types.Value) (types.Value, error) {
			return sliceOf(args[0].List(), args[1:]), nil
		}}
	}
	return &Function{Name: "[]", Result: array.Element, Scalar: itemAt}
}

func itemAt(_ *Context, args []types.Value) (types.Value, error) {
	l, offset := args[0].List(), int64(0)
	if len(l.Dims) != len(args)-1 {
		return types.Null, nil
	}
	for i, d := range l.Dims {
		subscript := args[1+i].Int()
		if subscript < int64(d.Lower) || subscript > d.Upper() {
			return types.Null, nil
		}
		offset = offset*int64(d.Length) + subscript - int64(d.Lower)
	}
	return l.Items[offset], nil
}

// offsetsIn yields, in order, where an array of some dimensions holds each item of a part of it.
func offsetsIn(dims, part []types.Dimension) iter.Seq[int] {
	return func(yield func(int) bool) {
		var walk func(axis, outer int) bool
		walk = func(axis, outer int) bool {
			if axis == len(dims) {
				return yield(outer)
			}
			first := outer*int(dims[axis].Length) + int(part[axis].Lower) - int(dims[axis].Lower)
			for i := range int(part[axis].Length) {
				if !walk(axis+1, first+i) {
					return false
				}
			}
			return true
		}
		walk(0, 0)
	}
}

// sliceOf returns what l has within pairs of bounds, numbered from 1.
func sliceOf(l types.List, bounds []types.Value) types.Value {
	if len(bounds) > 2*len(l.Dims) {
		return types.NewArray(nil)
	}
	part := slices.Clone(l.Dims)
	for i, d := range l.Dims[:len(bounds)/2] {
		lower, upper := max(bounds[2*i].Int(), int64(d.Lower)), min(bounds[2*i+1].Int(), d.Upper())
		if lower > upper {
			return types.NewArray(nil)
		}
		part[i] = types.Dimension{Length: int32(upper - lower + 1), Lower: int32(lower)}
	}
	var items []types.Value
	for offset := range offsetsIn(l.Dims, part) {
		items = append(items, l.Items[offset])
	}
	for i := range part {
		part[i].Lower = 1
	}
	return types.NewList(types.List{Items: items, Dims: part})
}

// SubscriptAssignment returns the function of an array, subscripts as for Subscript, and a new item or slice.
func SubscriptAssignment(array *types.Type, slice bool) *Function {
	assign := func(_ *Context, args []types.Value) (types.Value, error) {
		l := listOrEmpty(args[0])
		subscripts := args[1 : len(args)-1]
		value := args[len(args)-1]
		switch {
		case slices.ContainsFunc(subscripts, types.Value.IsNull):
			return types.Null, sqlerr.New(sqlerr.NullValueNotAllowed, "array subscript in assignment must not be null")
		case slice && value.IsNull():
			return types.NewList(l), nil
		case slice:
			return overwrite(l, subscripts, value.List().Items)
		case len(l.Dims) > len(subscripts):
			return types.Null, errSubscriptCount
		}
		var bounds []types.Value
		for _, subscript := range subscripts {
			bounds = append(bounds, subscript, subscript)
		}
		return overwrite(l, bounds, []types.Value{value})
	}
	return &Function{Name: Subscript(array, slice).Name + "=", Result: array, CalledOnNull: true, Scalar: assign}
}

func extent(lower, upper int64) (types.Dimension, error) {
	if upper < lower {
		return types.Dimension{}, subscriptError("upper bound cannot be less than lower bound")
	}
	if upper-lower >= types.MaxArrayItems {
		return types.Dimension{}, types.ErrArrayTooLarge
	}
	return types.Dimension{Length: int32(upper - lower + 1), Lower: int32(lower)}, nil
}

// assignedPart returns the part of l that pairs of bounds name, which may reach outside it.
func assignedPart(l types.List, bounds []types.Value) (part []types.Dimension, err error) {
	if part = slices.Clone(l.Dims); len(part) == 0 {
		part = make([]types.Dimension, len(bounds)/2)
	} else if len(bounds) > 2*len(part) {
		return nil, errSubscriptCount
	}
	for i := 0; err == nil && i < len(bounds)/2; i++ {
		lower, upper := bounds[2*i].Int(), bounds[2*i+1].Int()
		if len(l.Dims) == 0 && (lower == OpenLower.Int() || upper == OpenUpper.Int()) {
			return nil, subscriptError("array slice subscript must provide both boundaries").
				WithDetail("When assigning to a slice of an empty array value, slice boundaries must be fully specified.")
		}
		if lower == OpenLower.Int() {
			lower = int64(part[i].Lower)
		}
		if upper == OpenUpper.Int() {
			upper = part[i].Upper()
		}
		part[i], err = extent(lower, upper)
	}
	return part, err
}

// grownTo returns dimensions that cover both l and a part. Only an array of one dimension can grow.
func grownTo(l types.List, part []types.Dimension) ([]types.Dimension, error) {
	dims := slices.Clone(part)
	for i, d := range l.Dims {
		var err error
		dims[i], err = extent(int64(min(d.Lower, part[i].Lower)), max(d.Upper(), part[i].Upper()))
		if len(dims) > 1 && dims[i] != d {
			return nil, subscriptError("array subscript out of range")
		}
		if err != nil {
			return nil, err
		}
	}
	return dims, nil
}

// overwrite returns l with the part within pairs of bounds taken from source.
func overwrite(l types.List, bounds, source []types.Value) (types.Value, error) {
	part, err := assignedPart(l, bounds)
	if err != nil {
		return types.Null, err
	}
	dims, err := grownTo(l, part)
	if err != nil {
		return types.Null, err
	}
	count, err := types.CountItems(dims)
	if err != nil {
		return types.Null, err
	}
	items := make([]types.Value, count)
	if len(l.Dims) > 0 {
		copy(items[l.Dims[0].Lower-dims[0].Lower:], l.Items)
	}
	for offset := range offsetsIn(dims, part) {
		if len(source) == 0 {
			return types.Null, subscriptError("source array too small")
		}
		items[offset] = source[0]
		source = source[1:]
	}
	return types.NewShapedArray(items, dims)
}

// Subscripts are the functions behind x[i] for a type that is not an array. Both take the value and one subscript, and Assign also
// the new item.
type Subscripts struct{ Read, Assign Function }

// AddSubscripts lets a type be subscripted.
func (r *Registry) AddSubscripts(t *types.Type, subscripts Subscripts) { r.subscripts[t] = &subscripts }

// SubscriptsOf returns what AddSubscripts has given a built-in type, or nil.
func SubscriptsOf(t *types.Type) *Subscripts { return Builtin().subscripts[t] }
