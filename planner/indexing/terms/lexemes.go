package terms

import (
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/modules/textsearch"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

// Lexemes gives a tsvector a term for each lexeme. Positions and weights are left to the recheck.
func Lexemes(Column) Strategy { return lexemes{} }

type lexemes struct{}

func (lexemes) Terms(prefix []byte, v types.Value, emit func([]byte)) {
	for entry := range textsearch.VectorType.Get(v).Entries {
		emit(append(append(prefix, entry.Lexeme...), 0))
	}
}

func (lexemes) Serves(operator string, operand *types.Type) bool {
	return isAmong(operator, "@@", "@@@") && operand == textsearch.QueryType.Type
}

func (lexemes) Query(_ *functions.Context, test Test) Query {
	q := textsearch.QueryType.Get(test.Operand)
	if q == nil {
		return noRow
	}
	return matching(q)
}

func matching(q *textsearch.Query) Query {
	switch q.Operator {
	case textsearch.Not:
		return everyRow
	case textsearch.And:
		return AllOf(matching(q.Left), matching(q.Right))
	case textsearch.Or:
		return AnyOf(matching(q.Left), matching(q.Right))
	case textsearch.Phrase:
		return AllOf(matching(q.Left), matching(q.Right)).Lossy()
	}
	found := withTerm(append([]byte(q.Lexeme), 0))
	if q.Prefix {
		found = Query{Kind: InSpans, Spans: []storage.Span{{Start: []byte(q.Lexeme), End: append([]byte(q.Lexeme), afterAll...)}}}
	}
	found.Exact = !q.Weighted()
	return found
}
