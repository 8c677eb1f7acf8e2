package textsearch

import (
	"cmp"
	"context"
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/eddydb/eddy/sql/modules/typed"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// weights has what a position counts for, by its weight.
type weights [4]float32

var defaultWeights = weights{0.1, 0.2, 0.4, 1}

func weightsOf(array types.Value) weights {
	list := array.List()
	if len(list.Dims) != 1 || len(list.Items) < len(defaultWeights) {
		typed.Fail(sqlerr.ArraySubscriptError, "array of weight must be one-dimensional, and have four items")
	}
	w := defaultWeights
	for i, item := range list.Items[:len(w)] {
		switch {
		case item.IsNull():
			typed.Fail(sqlerr.NullValueNotAllowed, "array of weight must not contain nulls")
		case item.Float() > 1:
			typed.Fail(sqlerr.InvalidParameterValue, "weight out of range")
		case item.Float() >= 0:
			w[i] = float32(item.Float())
		}
	}
	return w
}

// byDistance is the bit of a normalization that divides the rank by the mean distance between covers.
const byDistance = 1 << 2

func (v Vector) words() (count int) {
	for e := range v.Entries {
		count += max(1, len(e.packed)/2)
	}
	return count
}

// normalize divides by what each other bit of a normalization asks for. The two rankings differ in the log of the length.
func normalize[F float32 | float64](rank F, v Vector, method int64, log func(float64) float64) F {
	for bit, divisor := range []func() float64{
		0: func() float64 { return log(float64(v.words() + 1)) },
		1: func() float64 { return float64(v.words()) },
		3: func() float64 { return float64(v.length()) },
		4: func() float64 { return math.Log2(float64(v.length() + 1)) },
		5: func() float64 { return float64(rank + 1) },
	} {
		if divisor != nil && method&(1<<bit) != 0 {
			rank = F(float64(rank) / divisor())
		}
	}
	return rank
}

// rank is ts_rank: by how near the lexemes are if the query wants them all, and otherwise by how often they occur.
func rank(cancel context.Context, w weights, v Vector, q *Query, method int64) float64 {
	if v == "" || q == nil {
		return 0
	}
	operands := q.appendOperands(nil)
	slices.SortStableFunc(operands, func(a, b *Query) int { return strings.Compare(a.Lexeme, b.Lexeme) })
	operands = slices.CompactFunc(operands, func(a, b *Query) bool { return a.Lexeme == b.Lexeme })
	score := w.byFrequency(v, operands)
	if (q.Operator == And || q.Operator == Phrase) && len(operands) > 1 {
		score = w.byNearness(cancel, v, operands)
	}
	return float64(normalize(score, v, method, math.Log2))
}

// placed gives a stripped lexeme one position.
func (e Entry) placed() []position {
	if e.packed == "" {
		return []position{MaxPosition}
	}
	return e.positions()
}

func (w weights) byFrequency(v Vector, operands []*Query) (score float32) {
	const sumOfInverseSquares = 1.64493406685
	for _, operand := range operands {
		for e := range v.fitting(operand) {
			var sum, heaviest, itsShare float32
			for i, p := range e.placed() {
				share := w[p.weight()] / float32((i+1)*(i+1))
				sum += share
				if w[p.weight()] > heaviest {
					heaviest = w[p.weight()]
					itsShare = share
				}
			}
			score = float32(float64(score) + float64(heaviest+sum-itsShare)/sumOfInverseSquares)
		}
	}
	return score / float32(len(operands))
}

func (w weights) byNearness(cancel context.Context, v Vector, operands []*Query) float32 {
	score := float32(-1)
	var earlier []Entry
	for _, operand := range operands {
		var last []Entry
		for e := range v.fitting(operand) {
			sqlerr.AbortIfDone(cancel)
			for _, other := range earlier {
				score = w.addPairs(score, e, other)
			}
			last = []Entry{e}
		}
		earlier = append(earlier, last...)
	}
	if score < 0 {
		return 1e-20
	}
	return score
}

// addPairs takes in each pair of the positions of two lexemes. The score is negative until the first.
func (w weights) addPairs(score float32, a, b Entry) float32 {
	others := b.placed()
	for _, p := range a.placed() {
		for _, other := range others {
			distance := max(p.number()-other.number(), other.number()-p.number())
			if distance == 0 && a.packed != "" && b.packed != "" {
				continue
			}
			nearness := float32(1e-30)
			if distance > 0 && distance <= 100 {
				nearness = float32(1 / (1.005 + 0.05*math.Exp(float64(distance)/1.5-2)))
			}
			pair := float32(math.Sqrt(float64(w[p.weight()] * w[other.weight()] * nearness)))
			if score >= 0 {
				pair = float32(1 - (1-float64(score))*(1-float64(pair)))
			}
			score = pair
		}
	}
	return score
}

// rankByCovers is ts_rank_cd. A cover is a shortest passage that matches the query.
func rankByCovers(cancel context.Context, w weights, v Vector, q *Query, method int64) float64 {
	var score, closeness, lastMiddle float64
	count := 0
	for cover := range v.occurrences(q).covers(cancel, q) {
		inverses := 0.0
		for _, o := range cover {
			inverses += 1 / float64(w[o.weight()])
		}
		first, last := cover[0].number(), cover[len(cover)-1].number()
		noise := last - first - (len(cover) - 1)
		if noise < 0 {
			noise = (len(cover) - 1) / 2
		}
		score += float64(len(cover)) / inverses / float64(1+noise)
		middle := float64(first+last) / 2
		if count > 0 && middle > lastMiddle {
			closeness += 1 / (middle - lastMiddle)
		}
		lastMiddle = middle
		count++
	}
	if count == 0 {
		return 0
	}
	if method&byDistance != 0 && closeness > 0 {
		score /= float64(count) / closeness
	}
	return normalize(score, v, method, math.Log)
}

// occurrences returns those that any of a query's operands means.
func (v Vector) occurrences(q *Query) (all passage) {
	operands := q.appendOperands(nil)
	for e := range v.Entries {
		for _, p := range e.positions() {
			if slices.ContainsFunc(operands, func(operand *Query) bool { return operand.fits(e.Lexeme) && operand.admits(p) }) {
				all = append(all, occurrence{e.Lexeme, p})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b occurrence) int { return cmp.Or(a.number()-b.number(), a.weight()-b.weight()) })
	return all
}

func (p passage) covers(cancel context.Context, q *Query) iter.Seq[passage] {
	holds := func(part passage) bool {
		sqlerr.AbortIfDone(cancel)
		return q.holdsIn(part.find)
	}
	return func(yield func(passage) bool) {
		for end := 1; end <= len(p); end++ {
			if !holds(p[:end]) {
				continue
			}
			start := end - 1
			for !holds(p[start:end]) {
				start--
			}
			if !yield(p[start:end]) {
				return
			}
			p = p[start+1:]
			end = 0
		}
	}
}
