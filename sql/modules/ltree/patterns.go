package ltree

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/eddydb/eddy/sql/ctype"
	"github.com/eddydb/eddy/sql/modules/typed"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// word matches one label.
type word struct {
	text                     string
	byParts, anyCase, prefix bool
}

func (s *scanner) word() word {
	w := word{text: s.label()}
	flags := s.take(func(r rune) bool { return strings.ContainsRune("%@*", r) })
	w.byParts = strings.Contains(flags, "%")
	w.anyCase = strings.Contains(flags, "@")
	w.prefix = strings.Contains(flags, "*")
	return w
}

func (w word) String() string {
	return w.text + when(w.byParts, "%") + when(w.anyCase, "@") + when(w.prefix, "*")
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

func (w word) matches(label string) bool {
	wanted := w.text
	if w.anyCase {
		wanted = ctype.Unicode.Lower(wanted)
		label = ctype.Unicode.Lower(label)
	}
	fits := func(wanted, text string) bool { return text == wanted || w.prefix && strings.HasPrefix(text, wanted) }
	if !w.byParts {
		return fits(wanted, label)
	}
	parts := strings.Split(label, "_")
	for part := range strings.SplitSeq(wanted, "_") {
		if part != "" && !slices.ContainsFunc(parts, func(other string) bool { return fits(part, other) }) {
			return false
		}
	}
	return true
}

// level matches a run of labels. Without words, it takes any.
type level struct {
	words            []word
	negated, counted bool
	least, most      int
}

type pattern []level

var patternType = typed.Parsed(parsePattern, pattern.String).
	Define(types.Type{OID: 4928, ArrayOID: 4929, Name: "lquery"}, typed.Forms[pattern]{
		Parse:  func(_ *types.Env, text string) pattern { return parsePattern(text) },
		Format: func(_ *types.Env, p pattern) string { return p.String() },
	})

func parsePattern(text string) pattern { return dotted("lquery", text, (*scanner).level) }

func (s *scanner) level() level {
	l := level{most: MaxLabels}
	if !s.accept('*') {
		l = level{negated: s.accept('!'), least: 1, most: 1}
		for more := true; more; more = s.accept('|') {
			l.words = append(l.words, s.word())
		}
	}
	if !s.accept('{') {
		return l
	}
	l.counted = true
	least, hasLeast := s.count(0)
	l.least = least
	l.most = least
	if s.accept(',') {
		l.most, _ = s.count(MaxLabels)
	} else if !hasLeast {
		s.fail()
	}
	s.expect('}')
	if l.least > l.most {
		sqlerr.Abort(sqlerr.New(sqlerr.SyntaxError, "lquery syntax error").WithDetail("The low limit is greater than the high limit."))
	}
	return l
}

func (s *scanner) count(omitted int) (_ int, written bool) {
	digits := s.take(func(r rune) bool { return '0' <= r && r <= '9' })
	if digits == "" {
		return omitted, false
	}
	count, _ := strconv.Atoi(digits) // which gives the greatest int for too many digits
	checkCount(count)
	return count, true
}

func (p pattern) String() string { return strings.Join(typed.Map(p, level.String), ".") }

func (l level) String() string {
	text := when(l.negated, "!") + cmp.Or(strings.Join(typed.Map(l.words, word.String), "|"), "*")
	switch {
	case !l.counted || l.words == nil && l.least == 0 && l.most == MaxLabels:
		return text
	case l.least == l.most:
		return fmt.Sprintf("%s{%d}", text, l.least)
	}
	return text + "{" + when(l.least > 0, strconv.Itoa(l.least)) + "," + when(l.most < MaxLabels, strconv.Itoa(l.most)) + "}"
}

func (l level) takes(label string) bool {
	return l.words == nil || slices.ContainsFunc(l.words, func(w word) bool { return w.matches(label) }) != l.negated
}

// matches takes time for each level and label once, without backtracking.
func (p pattern) matches(cancel context.Context, path Path) bool {
	// before[i] counts the positions below i at which the levels so far can end.
	before := slices.Repeat([]int{1}, len(path)+2)
	before[0] = 0
	next := make([]int, len(before))
	for _, l := range p {
		sqlerr.AbortIfDone(cancel)
		runStart := 0
		for end := range len(path) + 1 {
			if end > 0 && !l.takes(path[end-1]) {
				runStart = end
			}
			next[end+1] = next[end]
			first, last := max(runStart, end-l.most), end-l.least
			if first <= last && before[last+1] > before[first] {
				next[end+1]++
			}
		}
		before, next = next, before
	}
	return before[len(path)+1] > before[len(path)]
}

// FixedStart returns the labels with which every path starts that matches an lquery.
func FixedStart(lquery types.Value) (start Path) {
	for _, l := range patternType.Get(lquery) {
		if len(l.words) != 1 || l.negated || l.counted || l.words[0].String() != l.words[0].text {
			break
		}
		start = append(start, l.words[0].text)
	}
	return start
}
