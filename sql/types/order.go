package types

import "slices"

// Order compares the values of one type under one collation, and encodes them as keys for indexes and hash tables.
// Take it from the type once, when a plan is compiled or an index is opened. Orders can be compared with ==.
type Order struct{ custom *customOrder }

// NaturalOrder, the zero Order, goes by a value's Kind: numbers by size with NaN last, strings by their bytes,
// and lists item by item. Most types have it, and it costs no indirect call.
var NaturalOrder Order

// Neither function of a customOrder is called with NULL.
type customOrder struct {
	sortKey func(Value) Value
	compare func(a, b Value) int
}

// OrderBy returns the order in which each value stands where its sort key does in NaturalOrder. Values with equal
// sort keys are equal. The sort keys of a type have one Kind, and may be records; sortKey neither takes nor returns NULL.
// Indexes store sort keys, so what it returns is part of the data format.
func OrderBy(sortKey func(Value) Value) Order {
	compare := func(a, b Value) int { return NaturalOrder.Compare(sortKey(a), sortKey(b)) }
	return OrderByComparing(sortKey, compare)
}

// OrderByComparing is OrderBy with a faster way to compare two values, which must agree with their sort keys.
func OrderByComparing(sortKey func(Value) Value, compare func(a, b Value) int) Order {
	return Order{&customOrder{sortKey, compare}}
}

// SortKey returns what stands for v, which may be NULL, in NaturalOrder.
func (o Order) SortKey(v Value) Value {
	if o.custom == nil || v.IsNull() {
		return v
	}
	return o.custom.sortKey(v)
}

// KeyOrderIn returns the order in which an index holds t's values. An index serves ranges and sorts only where that
// equals OrderIn, which it does for every type but oidvector.
func (t *Type) KeyOrderIn(collation Collation) Order {
	if t.naturalKeys {
		return NaturalOrder
	}
	return t.OrderIn(collation)
}

func arrayOrder(element Order) Order {
	if element == NaturalOrder {
		return NaturalOrder
	}
	return listOrder(func(int) Order { return element })
}

func recordOrder(fields []Field) Order {
	orders := make(Orders, len(fields))
	for i, field := range fields {
		orders[i] = field.Type.KeyOrderIn(field.Collation) // so that a record has one order, in an index and out of it
	}
	if !slices.ContainsFunc(orders, func(o Order) bool { return o != NaturalOrder }) {
		return NaturalOrder
	}
	return listOrder(func(position int) Order { return orders[position] })
}

// listOrder is the natural order of lists, but for how the item at each position is compared.
func listOrder(orderAt func(position int) Order) Order {
	sortKey := func(v Value) Value {
		list := v.List()
		keys := make([]Value, len(list.Items))
		for i, item := range list.Items {
			keys[i] = orderAt(i).SortKey(item)
		}
		return NewList(List{Items: keys, Dims: list.Dims})
	}
	compare := func(a, b Value) int {
		x, y := a.List(), b.List()
		for i := range min(len(x.Items), len(y.Items)) {
			if order := orderAt(i).Compare(x.Items[i], y.Items[i]); order != 0 {
				return order
			}
		}
		return compareShapes(x, y)
	}
	return OrderByComparing(sortKey, compare)
}

// Orders has the Order of each column of a row or a key.
type Orders []Order

// AppendKey appends the key of each value. The result is equal for rows that are not distinct.
func (orders Orders) AppendKey(dst []byte, row []Value) []byte {
	for i, v := range row {
		dst = orders[i].AppendKey(dst, v)
	}
	return dst
}

// Equal reports whether two rows are not distinct.
func (orders Orders) Equal(a, b []Value) bool {
	for i, order := range orders {
		if order.Compare(a[i], b[i]) != 0 {
			return false
		}
	}
	return true
}
