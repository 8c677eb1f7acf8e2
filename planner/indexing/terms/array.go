package terms

import (
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/types"
)

// Array gives an array a term for each item, NULL included, or else the term emptyArray.
func Array(column Column) Strategy {
	return array{column.Type.Element, column.Type.Element.EqualityIn(column.Collation)}
}

type array struct {
	element *types.Type
	items   types.Order
}

// emptyArray is not the start of any value's key.
const emptyArray = 0

func (a array) Terms(prefix []byte, v types.Value, emit func([]byte)) {
	items := v.List().Items
	if len(items) == 0 {
		emit(append(prefix, emptyArray))
	}
	for _, item := range items {
		emit(a.items.AppendKey(prefix, item))
	}
}

func (a array) Serves(operator string, operand *types.Type) bool {
	return isAmong(operator, "@>", "&&", "<@", "=") && operand.Element != nil && operand.Element.Order == a.element.Order
}

func (a array) Query(_ *functions.Context, test Test) Query {
	items := each(test.Operand.List().Items, func(item types.Value) Query {
		if item.IsNull() && test.Operator != "=" { // only = takes NULL for equal to itself
			return noRow
		}
		return withTerm(a.items.AppendKey(nil, item))
	})
	empty := withTerm([]byte{emptyArray})
	switch {
	case test.Operator == "@>":
		return AllOf(items...)
	case test.Operator == "&&":
		return AnyOf(items...)
	case test.Operator == "<@":
		return AnyOf(append(items, empty)...).Lossy()
	case len(items) == 0:
		return empty
	}
	return AllOf(items...).Lossy()
}
