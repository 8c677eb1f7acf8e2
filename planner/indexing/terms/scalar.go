package terms

import (
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

// Scalar gives a value one term, which sorts as it does. It serves the comparisons.
func Scalar(column Column) Strategy { return scalar{column.Order} }

type scalar struct{ order types.Order }

func (s scalar) Terms(prefix []byte, v types.Value, emit func([]byte)) {
	emit(s.order.AppendKey(prefix, v))
}

func (scalar) Serves(operator string, _ *types.Type) bool { return isComparison(operator) }

func isComparison(operator string) bool { return isAmong(operator, "=", "<>", "<", "<=", ">", ">=") }

func (s scalar) Query(_ *functions.Context, test Test) Query {
	term := s.order.AppendKey(nil, test.Operand)
	below := storage.Span{End: term}
	above := storage.Span{Start: storage.PrefixEnd(term), End: afterAll}
	switch test.Operator {
	case "<":
		return inSpans("", below)
	case "<=":
		return inSpans("", storage.Span{End: above.Start})
	case ">":
		return inSpans("", above)
	case ">=":
		return inSpans("", storage.Span{Start: term, End: afterAll})
	case "<>":
		return inSpans("", below, above)
	}
	return withTerm(term)
}

// between returns the terms from one value to another, with both.
func (s scalar) between(first, last types.Value) storage.Span {
	return storage.Span{Start: s.order.AppendKey(nil, first), End: storage.PrefixEnd(s.order.AppendKey(nil, last))}
}
