package terms

import (
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/modules/ltree"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

// Trees is Scalar for an ltree, or for each of an array of them, with the operators on paths. Those beneath a path follow it.
func Trees(column Column) Strategy {
	return trees{scalar{ltree.Type.Order}, column.Type.Element != nil}
}

type trees struct {
	scalar
	isArray bool
}

func (t trees) Terms(prefix []byte, v types.Value, emit func([]byte)) {
	if !t.isArray {
		t.scalar.Terms(prefix, v, emit)
		return
	}
	for _, path := range v.List().Items {
		t.scalar.Terms(prefix, path, emit)
	}
}

func (t trees) Serves(operator string, operand *types.Type) bool {
	return operator == "~" || operand == ltree.Type.Type && (isAmong(operator, "@>", "<@") || isComparison(operator))
}

func (t trees) Query(ctx *functions.Context, test Test) Query {
	switch test.Operator {
	case "~":
		return t.beneath(ltree.FixedStart(test.Operand)).Lossy()
	case "<@":
		return t.beneath(ltree.Type.Get(test.Operand))
	case "@>":
		return t.above(ltree.Type.Get(test.Operand))
	}
	return t.scalar.Query(ctx, test)
}

func (t trees) term(path string) []byte { return t.order.AppendKey(nil, types.NewString(path)) }

func (t trees) beneath(path ltree.Path) Query {
	if len(path) == 0 {
		return everyRow
	}
	const afterDot = "\x02" // in the order of paths, and before any character of a label
	span := storage.Span{Start: t.term(path.String()), End: t.term(path.String() + afterDot)}
	return Query{Kind: InSpans, Spans: []storage.Span{span}, Exact: !t.isArray}
}

func (t trees) above(path ltree.Path) Query {
	if len(path) >= MaxParts {
		return everyRow
	}
	var ancestors []Query
	for length := range len(path) + 1 {
		ancestors = append(ancestors, withTerm(t.term(path[:length].String())))
	}
	return AnyOf(ancestors...)
}
