package dataflow

import (
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

// order is keys on which no two rows of an operator tie.
type order []orderKey

type orderKey struct {
	value                *plan.Expr
	descending, nullsLow bool
	// encoded is set for a string that is a key already, after its first prefix bytes.
	encoded bool
	prefix  int
}

func orderBy(keys []plan.SortKey) (o order) {
	for _, key := range keys {
		o = append(o, orderKey{value: key.Expr, descending: key.Descending, nullsLow: key.NullsFirst != key.Descending})
	}
	return o
}

func orderOfPlace(place plan.Column) order {
	return order{{value: referenceTo(place, types.Text), encoded: true}}
}

// position is a string that sorts as the keys do.
func (o order) position() *plan.Expr {
	args := make([]*plan.Expr, len(o))
	for i, key := range o {
		args[i] = key.value
	}
	return call(types.Text, func(_ *functions.Context, values []types.Value) (types.Value, error) {
		position := make([]byte, 0, 64)
		for i, key := range o {
			position = key.append(position, values[i])
		}
		return types.NewString(string(position)), nil
	}, args...)
}

func (k orderKey) append(dst []byte, v types.Value) []byte {
	if !k.encoded {
		return storage.AppendKeyColumn(dst, schema.IndexColumn{Descending: k.descending, NullsLow: k.nullsLow}, v)
	} else if v.IsNull() { // in the padding of an outer join
		return dst
	}
	start := len(dst)
	if dst = append(dst, v.Str()[k.prefix:]...); k.descending {
		types.InvertKey(dst[start:])
	}
	return dst
}

// placed computes the position into a new column, on which alone the order then rests.
func (b *builder) placed(r rows) rows {
	r, place := b.computed(r, r.order.position())
	r.order = orderOfPlace(place.Column)
	return r
}

func unlimited(count *plan.Expr) bool { return count.Op == plan.Const && count.Value.IsNull() }

func (b *builder) topK(input rows, offset, count *plan.Expr) rows {
	n := &TopK{
		Input: input.Node, Position: input.order.position(), Offset: offset, Count: count,
		Place: b.NewColumn(types.Text).Column, Sorted: input.sorted,
	}
	if !input.sorted && len(input.order) > 0 && !unlimited(count) {
		n.sortedBy = input.order[0].value
	}
	return rows{n, orderOfPlace(n.Place), true, input.size + 1}
}
