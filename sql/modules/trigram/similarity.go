package trigram

import (
	"context"
	"slices"

	"github.com/eddydb/eddy/sql/modules/typed"
)

// ratio is the share, among the trigrams of two sets, of those that are in both.
func ratio(common, first, second int) float32 {
	if common == 0 {
		return 0
	}
	return float32(common) / float32(first+second-common)
}

func similarity(_ context.Context, a, b string) float32 {
	first, second := Of(a), Of(b)
	common := 0
	for _, t := range first {
		if _, found := slices.BinarySearchFunc(second, t, compare); found {
			common++
		}
	}
	return ratio(common, len(first), len(second))
}

// occurrence is a trigram at its place in a text.
type occurrence struct {
	Trigram
	// wanted is set if the phrase that is looked for has it. An extent may start or end only at one that opens or closes.
	wanted, opens, closes bool
}

func occurrences(text string, wanted []Trigram, wholeWords bool) (list []occurrence) {
	for word := range words(text) {
		trigrams := appendTrigrams(nil, wordStart+word+wordEnd)
		for i, t := range trigrams {
			_, isWanted := slices.BinarySearchFunc(wanted, t, compare)
			o := occurrence{Trigram: t, wanted: isWanted, opens: true, closes: isWanted}
			if wholeWords {
				o.opens = i == 0
				o.closes = i == len(trigrams)-1
			}
			list = append(list, o)
		}
	}
	return list
}

// extent is a run of occurrences that starts at a position, with its distinct trigrams counted.
type extent struct{ start, distinct, common int }

func (e *extent) count(o occurrence, by int) {
	e.distinct += by
	if o.wanted {
		e.common += by
	}
}

// bestExtent returns the greatest similarity of a phrase to a run of a text. Like PostgreSQL's search, it never moves a start back.
func bestExtent(cancel context.Context, phrase, text string, wholeWords bool) (best float32) {
	wanted := Of(phrase)
	score := func(e extent) float32 { return ratio(e.common, len(wanted), e.distinct) }
	list := occurrences(text, wanted, wholeWords)
	for len(list) > 0 && !wholeWords && !list[0].wanted {
		list = list[1:]
	}
	latest := map[Trigram]int{}
	var current extent
	for end, o := range list {
		typed.Poll(cancel, end)
		if position, seen := latest[o.Trigram]; !seen || position < current.start {
			current.count(o, +1)
		}
		latest[o.Trigram] = end
		if !o.closes {
			continue
		}
		for shorter := current; shorter.start <= end; shorter.start++ {
			first := list[shorter.start]
			if first.opens && score(shorter) > score(current) {
				current = shorter
			}
			if latest[first.Trigram] == shorter.start {
				shorter.count(first, -1)
			}
		}
		best = max(best, score(current))
	}
	return best
}
