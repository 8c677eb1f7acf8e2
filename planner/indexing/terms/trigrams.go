package terms

import (
	"math"
	"strings"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/modules/trigram"
	"github.com/eddydb/eddy/sql/types"
)

// Trigrams gives a text a term for each of its trigrams. Every search is rechecked.
func Trigrams(column Column) Strategy { return trigrams{column.Collation} }

type trigrams struct{ collation types.Collation }

// folded joins the small letters that some language's ILIKE takes for one, as they have the same capital.
var folded = strings.NewReplacer("ı", "i", "ς", "σ").Replace

func (trigrams) Terms(prefix []byte, v types.Value, emit func([]byte)) {
	for _, t := range trigram.Of(folded(v.Str())) {
		emit(append(prefix, t[:]...))
	}
}

func (t trigrams) Serves(operator string, _ *types.Type) bool {
	return operator == "=" && t.collation.Deterministic() || isAmong(operator, "~~", "~~*", "~", "~*", "%", "%>", "%>>")
}

func (trigrams) Query(ctx *functions.Context, test Test) Query {
	text := test.Operand.Str()
	switch test.Operator {
	case "=":
		return withTrigrams(trigram.Of(folded(text)))
	case "~", "~*":
		return matchingRegex(folded(text))
	case "%":
		return similarTo(text, ctx.Search.Similarity)
	case "%>":
		return similarTo(text, ctx.Search.WordSimilarity)
	case "%>>":
		return similarTo(text, ctx.Search.StrictWordSimilarity)
	}
	return withTrigrams(trigram.OfPattern(folded(text)))
}

func withTrigram(t trigram.Trigram) Query { return withTerm(t[:]) }

func withTrigrams(all []trigram.Trigram) Query { return AllOf(each(all, withTrigram)...).Lossy() }

// similarTo relies on this: by each measure, a similarity is at most the share of the text's trigrams that a row has.
func similarTo(text string, threshold float64) Query {
	if threshold <= 0 {
		return everyRow
	}
	const rounding = 1 - 1e-6 // similarities are computed as reals
	count := len(trigram.Of(text))
	needed := int(math.Ceil(threshold * rounding * float64(count)))
	wanted := each(trigram.Of(folded(text)), withTrigram)
	return atLeast(max(1, needed-(count-len(wanted))), wanted)
}
