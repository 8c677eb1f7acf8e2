package dataflow

import (
	"slices"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

// order is a list of sort keys on which no two rows of an operator tie.
type order []orderKey

type orderKey struct {
	value                *plan.Expr
	descending, nullsLow bool
	// encoded is set if value is a string that is already an encoded key. Its first prefix bytes are skipped.
	encoded bool
	prefix  int
	// indexOrder is set if the rows come in the order of an index, which need not be that of value.
	indexOrder *types.Order
}

func (k orderKey) order() types.Order {
	if k.indexOrder != nil {
		return *k.indexOrder
	}
	return k.value.Order()
}

func orderBy(keys []plan.SortKey) (o order) {
	for _, key := range keys {
		o = append(o, orderKey{value: key.Expr, descending: key.Descending, nullsLow: key.NullsFirst != key.Descending})
	}
	return o
}

func orderByPosition(position plan.Column) order {
	return order{{value: referenceTo(position, types.Text), encoded: true}}
}

// position returns an expression for a string that sorts as the keys do.
func (o order) position() *plan.Expr {
	args := make([]*plan.Expr, len(o))
	orders := make(types.Orders, len(o))
	for i, key := range o {
		args[i] = key.value
		orders[i] = key.order()
	}
	return call(types.Text, func(_ *functions.Context, values []types.Value) (types.Value, error) {
		position := make([]byte, 0, 64)
		for i, key := range o {
			position = key.append(position, orders[i], values[i])
		}
		return types.NewString(string(position)), nil
	}, args...)
}

func (k orderKey) append(dst []byte, by types.Order, v types.Value) []byte {
	if !k.encoded {
		return storage.AppendKeyColumn(dst, schema.IndexColumn{Descending: k.descending, NullsLow: k.nullsLow}, by, v)
	}
	if v.IsNull() { // in the padding of an outer join
		return dst
	}
	start := len(dst)
	dst = append(dst, v.Str()[k.prefix:]...)
	if k.descending {
		types.InvertKey(dst[start:])
	}
	return dst
}

// withPosition computes the position into a new column, which becomes the only sort key.
func (b *builder) withPosition(r rows) rows {
	r, position := b.computed(r, r.order.position())
	r.order = orderByPosition(position.Column)
	return r
}

func unlimited(count *plan.Expr) bool { return count.Op == plan.Const && count.Value.IsNull() }

func (b *builder) topK(input rows, offset, count *plan.Expr) rows {
	n := b.newTopK(input, offset, count)
	if !unlimited(count) && !Stateless(n.Input) {
		pusher := limitPusher{builder: b, limit: n}
		if limited := pusher.under(n.Input, input.order); limited != nil {
			n.Input = limited
		}
	}
	return rows{n, orderByPosition(n.PositionColumn), true, input.size + 1}
}

func (b *builder) newTopK(input rows, offset, count *plan.Expr) *TopK {
	n := &TopK{
		Input: input.Node, Position: input.order.position(), Offset: offset, Count: count,
		PositionColumn: b.NewColumn(types.Text).Column, Sorted: input.sorted,
	}
	if !input.sorted && len(input.order) > 0 && !unlimited(count) {
		n.sortedBy = input.order[0].value
	}
	return n
}

// column returns the column that the key refers to, or 0 if it is computed.
func (k orderKey) column() plan.Column {
	value := k.value.Unlabelled()
	if value.Op == plan.ColumnRef {
		return value.Column
	}
	return 0
}

func (k orderKey) sameValue(other orderKey) bool {
	return k.value == other.value || k.column() != 0 && k.column() == other.column() && plan.SameEquality(k.value, other.value)
}

// distinct leaves out the keys that repeat an earlier one.
func (o order) distinct() (keys order) {
	for _, key := range o {
		if !slices.ContainsFunc(keys, key.sameValue) {
			keys = append(keys, key)
		}
	}
	return keys
}

func (o order) startsWith(first order) bool {
	return len(o) >= len(first) && slices.EqualFunc(o[:len(first)], first, func(a, b orderKey) bool {
		return a.sameValue(b) && a.order() == b.order() && a.descending == b.descending && a.nullsLow == b.nullsLow
	})
}

// before returns the keys before the first that reads any of columns.
func (o order) before(columns ...plan.Column) order {
	return o.upTo(reading(plan.Columns{}.With(columns...)))
}

// upTo returns the keys before the first unwanted one.
func (o order) upTo(unwanted func(*plan.Expr) bool) order {
	if i := slices.IndexFunc(o, func(key orderKey) bool { return unwanted(key.value) }); i >= 0 {
		return o[:i]
	}
	return o
}

// beforeProject returns the first keys, as far as they can be stated over a projection's input.
func (o order) beforeProject(n *plan.Project) order {
	keys := slices.Clone(o)
	for i, key := range keys {
		if at := slices.Index(n.Columns, key.column()); at >= 0 {
			keys[i].value = n.Exprs[at].CollatedLike(key.value)
		}
	}
	return keys.before(n.Columns...)
}

// throughPrimaryKey returns the shortest prefix of the order that includes a table's primary key, or nil.
func (o order) throughPrimaryKey(n *plan.Scan) order {
	length := 0
	for i, column := range n.Table.Primary().Columns {
		at := slices.IndexFunc(o, func(key orderKey) bool {
			neverTies := key.value.Deterministic() || plan.CollationOf(key.value).Name == n.Table.KeyCollation(column)
			return column.ID != 0 && n.IsKey(0, i, key.value) && neverTies
		})
		if at < 0 {
			return nil
		}
		length = max(length, at+1)
	}
	return append(order(nil), o[:length]...)
}
