package textsearch

import (
	"cmp"
	"context"
	"math"
	"regexp"
	"slices"
	"sort"
	"strings"

	"github.com/eddydb/eddy/sql/modules/typed"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// headlineOptions are those of ts_headline.
type headlineOptions struct {
	start, stop, delimiter                   string
	minWords, maxWords, shortWord, fragments int
	all                                      bool
}

var headlineOption = regexp.MustCompile(`^[\s,]*("[^"]*"|[^\s=]+)\s*=\s*("(?:[^"]|"")*"|'(?:[^']|'')*'|[^\s,]+)[\s,]*`)

func parseHeadlineOptions(text string) headlineOptions {
	o := headlineOptions{start: "<b>", stop: "</b>", delimiter: " ... ", minWords: 15, maxWords: 35, shortWord: 3}
	for rest := strings.TrimSpace(text); rest != ""; {
		found := headlineOption.FindStringSubmatch(rest)
		if found == nil {
			typed.Fail(sqlerr.SyntaxError, "invalid parameter list format: \"%s\"", text)
		}
		o.set(unquoted(found[1]), unquoted(found[2]))
		rest = rest[len(found[0]):]
	}
	for message, isWrong := range []bool{o.minWords >= o.maxWords, o.minWords <= 0, o.shortWord < 0, o.fragments < 0} {
		if isWrong && !o.all {
			typed.Fail(sqlerr.InvalidParameterValue, "%s", headlineFaults[message])
		}
	}
	return o
}

var headlineFaults = []string{
	"MinWords should be less than MaxWords", "MinWords should be positive", "ShortWord should be >= 0", "MaxFragments should be >= 0",
}

func unquoted(text string) string {
	if quote := text[:1]; len(text) > 1 && strings.Contains(`"'`, quote) {
		return strings.ReplaceAll(text[1:len(text)-1], quote+quote, quote)
	}
	return text
}

func (o *headlineOptions) set(name, value string) {
	numbers := map[string]*int{"minwords": &o.minWords, "maxwords": &o.maxWords, "shortword": &o.shortWord, "maxfragments": &o.fragments}
	texts := map[string]*string{"startsel": &o.start, "stopsel": &o.stop, "fragmentdelimiter": &o.delimiter}
	switch key := strings.ToLower(name); {
	case numbers[key] != nil:
		*numbers[key] = int(typed.Must(types.Int4.Parse(nil, value)).Int())
	case texts[key] != nil:
		*texts[key] = value
	case key == "highlightall":
		o.all = slices.Contains([]string{"1", "on", "true", "t", "y", "yes"}, strings.ToLower(value))
	default:
		typed.Fail(sqlerr.InvalidParameterValue, "unrecognized headline parameter: \"%s\"", name)
	}
}

// headline chooses the tokens of a document to show for a query.
type headline struct {
	headlineOptions
	cancel context.Context
	query  *Query
	tokens []token
	// hits has the tokens that an operand means, and places the index of each among the tokens.
	hits   passage
	places []int
	shown  []bool
}

// stretch is the tokens from first to last.
type stretch struct{ first, last int }

func (c *Configuration) headline(cancel context.Context, text string, q *Query, options headlineOptions) string {
	h := &headline{headlineOptions: options, cancel: cancel, query: q}
	operands, number := q.appendOperands(nil), 0
	for t := range tokens(text) {
		typed.Poll(cancel, len(h.tokens))
		lexeme, counts := c.lexeme(t)
		if counts {
			number++
		}
		if lexeme != "" && slices.ContainsFunc(operands, func(operand *Query) bool { return operand.fits(lexeme) }) {
			h.hits = append(h.hits, occurrence{lexeme, positionOf(number, 0)})
			h.places = append(h.places, len(h.tokens))
		}
		h.tokens = append(h.tokens, t)
	}
	h.shown = make([]bool, len(h.tokens))
	switch {
	case h.all && h.fragments == 0:
		h.show(stretch{0, len(h.tokens) - 1})
	case h.fragments == 0:
		h.showBest()
	default:
		h.showFragments()
	}
	return h.text()
}

func (h *headline) show(s stretch) {
	for i := s.first; i <= s.last; i++ {
		h.shown[i] = true
	}
}

func (h *headline) text() string {
	var text strings.Builder
	for i, t := range h.tokens {
		if !h.shown[i] {
			continue
		}
		if text.Len() > 0 && !h.shown[i-1] {
			text.WriteString(h.delimiter)
		}
		switch {
		case t.kind == tag && !h.all:
			text.WriteString(" ")
		case t.kind.isWhole():
		case h.isHit(i):
			text.WriteString(h.start + t.text + h.stop)
		default:
			text.WriteString(t.text)
		}
		typed.CheckSize(text.Len())
	}
	return text.String()
}

func (h *headline) isHit(i int) bool {
	_, found := slices.BinarySearch(h.places, i)
	return found
}

// weight is 1 for a token that counts as a word, and otherwise 0.
func (h *headline) weight(i int) int {
	if kind := h.tokens[i].kind; kind == blank || kind == tag || kind.isWhole() {
		return 0
	}
	return 1
}

func (h *headline) countHits(s stretch) int {
	return sort.SearchInts(h.places, s.last+1) - sort.SearchInts(h.places, s.first)
}

// isPoorEnd reports whether a headline should not start or end with a token.
func (h *headline) isPoorEnd(i int) bool {
	t := h.tokens[i]
	isNumber := slices.Contains([]tokenKind{scientific, version, decimalNumber, signedNumber, unsignedNumber}, t.kind)
	return !h.isHit(i) && (isNumber || h.weight(i) == 0 || !t.kind.isIndexed() || len(t.text) <= h.shortWord)
}

// covers yields, for each hit, the shortest stretch from there that matches the query, unless that is very long.
func (h *headline) covers(yield func(stretch) bool) {
	longest := max(10*h.maxWords, 100) * max(h.fragments, 1)
	for first := range h.hits {
		sqlerr.AbortIfDone(h.cancel)
		for last := first; last < len(h.hits) && h.places[last]-h.places[first] < longest; last++ {
			find := func(operand *Query) ([]int, bool) {
				return h.hits[first : last+1].find(&Query{Lexeme: operand.Lexeme, Prefix: operand.Prefix})
			}
			if !h.query.holdsIn(find) {
				continue
			}
			if !yield(stretch{h.places[first], h.places[last]}) {
				return
			}
			break
		}
	}
}

// upTo returns the longest start of a stretch that has no more than some words and ends in one, and its words.
func (h *headline) upTo(s stretch, most int) (_ stretch, words int) {
	last := s.first - 1
	for last < s.last && words < most {
		last++
		words += h.weight(last)
	}
	return stretch{s.first, last}, words
}

func (h *headline) opening() stretch {
	s, _ := h.upTo(stretch{0, len(h.tokens) - 1}, h.minWords)
	return s
}

// showBest prefers a stretch that has a whole cover, then more hits, and then a good end.
func (h *headline) showBest() {
	best, bestScore := h.opening(), -1
	for cover := range h.covers {
		s := h.fit(cover)
		score := 2 * h.countHits(s)
		if s.last >= cover.last {
			score += math.MaxInt32
		}
		if !h.isPoorEnd(s.last) {
			score++
		}
		if score > bestScore {
			best = s
			bestScore = score
		}
	}
	h.show(best)
}

// fit cuts or extends a cover to between minWords and maxWords.
func (h *headline) fit(cover stretch) stretch {
	s, words := h.upTo(cover, h.maxWords)
	if words == h.maxWords {
		for words > h.minWords && h.isPoorEnd(s.last) {
			words -= h.weight(s.last)
			s.last--
		}
		return s
	}
	isDone := func(end int) bool { return words >= h.maxWords || words >= h.minWords && !h.isPoorEnd(end) }
	for s.last < len(h.tokens)-1 && !isDone(s.last) {
		s.last++
		words += h.weight(s.last)
	}
	for isShort := words < h.minWords; isShort && s.first > 0; isShort = !isDone(s.first) {
		s.first--
		words += h.weight(s.first)
	}
	return s
}

type fragment struct {
	stretch
	words, hits int
}

// showFragments takes the pieces of covers that have the most hits, and then the fewest words.
func (h *headline) showFragments() {
	var candidates []fragment
	for cover := range h.covers {
		for cover.first <= cover.last {
			s, _ := h.upTo(cover, h.maxWords)
			next := sort.SearchInts(h.places, s.last+1)
			s, words := h.upTo(stretch{s.first, h.places[next-1]}, h.maxWords)
			candidates = append(candidates, fragment{s, words, h.countHits(s)})
			if next == len(h.places) {
				break
			}
			cover.first = h.places[next]
		}
	}
	if candidates == nil {
		h.show(h.opening())
	}
	slices.SortStableFunc(candidates, func(a, b fragment) int { return cmp.Or(b.hits-a.hits, a.words-b.words) })
	left := h.fragments
	for _, f := range candidates {
		if left > 0 && !slices.Contains(h.shown[f.first:f.last+1], true) {
			h.show(h.widen(f))
			left--
		}
	}
}

// widen adds words before a fragment and then after it, up to maxWords.
func (h *headline) widen(f fragment) stretch {
	grow := func(end, step, most int) int {
		reached := end
		for next := end + step; next >= 0 && next < len(h.tokens) && f.words < most && !h.shown[next]; next += step {
			f.words += h.weight(next)
			reached = next
		}
		for reached != end && h.isPoorEnd(reached) {
			f.words -= h.weight(reached)
			reached -= step
		}
		return reached
	}
	first := grow(f.first, -1, f.words+(h.maxWords-f.words)/2)
	return stretch{first, grow(f.last, 1, h.maxWords)}
}
