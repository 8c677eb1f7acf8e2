package interpreter

import (
	"cmp"
	"math"
	"slices"

	"github.com/eddydb/eddy/engine/spi"
	"github.com/eddydb/eddy/sql/plpgsql"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

// Values are immutable, so a loop that fills an array would copy it at each step. Instead a variable owns its items
// from the first such copy until an expression may have kept a reference to them, and meanwhile changes them in place.

// disown gives up the arrays in some slots.
func (r *run) disown(isShared func(slot int) bool) { r.owned = slices.DeleteFunc(r.owned, isShared) }

// assignInPlace carries out a[i] := x or a := a || x for an array of at most one dimension, and reports whether it has.
func (r *run) assignInPlace(a *plpgsql.Assign) (done bool, err error) {
	array := r.call.Values[a.Slot]
	switch {
	case a.Domain != 0 || !array.IsNull() && len(array.List().Dims) > 1:
		return false, nil
	case a.Index != nil:
		return true, r.assignItemAt(a)
	case a.Path == nil && r.call.Appends(r.statement(a.Value), a.Slot):
		return true, r.appendItem(a)
	}
	return false, nil
}

func (r *run) assignItemAt(a *plpgsql.Assign) error {
	subscript, err := r.number(a.Index, "array subscript in assignment must not be null")
	if err != nil {
		return err
	}
	item, err := r.evaluate(a.Value)
	if err != nil {
		return err
	}
	return r.setItem(a.Variable, subscript, item)
}

func (r *run) appendItem(a *plpgsql.Assign) error {
	s := r.statement(a.Value)
	item, err := r.call.Item(s)
	if err != nil {
		return err
	}
	r.disown(s.ItemShares)
	subscript := int64(1)
	if array := r.call.Values[a.Slot]; !array.IsNull() && len(array.List().Dims) > 0 {
		subscript = array.List().Dims[0].Upper() + 1
	}
	return r.setItem(a.Variable, subscript, spi.Datum{Value: item, Type: a.Type.Element})
}

// setItem assigns to a subscript, to which the array grows if it must.
func (r *run) setItem(v *plpgsql.Variable, subscript int64, d spi.Datum) error {
	to := r.targetOf(v)
	if to.item == nil {
		to.item = &spi.Target{ValueType: schema.ValueType{Type: v.Type.Element, Modifier: v.Modifier}}
	}
	item, err := r.call.Convert(d, to.item)
	if err != nil {
		return err
	}
	list, err := r.ownedList(v.Slot, subscript)
	if err != nil {
		return err
	}
	place := &list.Items[subscript-int64(list.Dims[0].Lower)]
	size := r.sizes[v.Slot] + item.Footprint() - place.Footprint()
	if err := cmp.Or(types.CheckListSize(size), r.resize(v.Slot, size)); err != nil {
		return err
	}
	*place = item
	return nil
}

// ownedList makes a variable own an array that has a subscript, and returns that. Its exact size is then in sizes.
func (r *run) ownedList(slot int, subscript int64) (types.List, error) {
	var list types.List
	if array := r.call.Values[slot]; !array.IsNull() {
		list = array.List()
	}
	old := types.Dimension{Lower: int32(subscript)}
	if len(list.Dims) > 0 {
		old = list.Dims[0]
	}
	isOwned := slices.Contains(r.owned, slot)
	if isOwned && int64(old.Lower) <= subscript && subscript <= old.Upper() {
		return list, nil
	}
	lower := min(int64(old.Lower), subscript)
	length := min(max(old.Upper(), subscript)-lower+1, math.MaxInt32)
	dims := []types.Dimension{{Lower: int32(lower), Length: int32(length)}}
	if _, err := types.CountItems(dims); err != nil {
		return list, err
	}
	if r.sizes == nil {
		r.sizes = make([]int, len(r.Variables))
	}
	size := r.sizes[slot]
	if !isOwned {
		size = r.call.Values[slot].Footprint()
	}
	added := int(length) - len(list.Items)
	if err := r.resize(slot, size+added*types.Null.Footprint()); err != nil {
		return list, err
	}
	if !isOwned {
		list.Items = slices.Clone(list.Items)
		r.owned = append(r.owned, slot)
	}
	position := len(list.Items)
	if lower < int64(old.Lower) {
		position = 0
	}
	list = types.List{Items: slices.Insert(list.Items, position, make([]types.Value, added)...), Dims: dims}
	r.call.Values[slot] = types.NewList(list)
	return list, nil
}
