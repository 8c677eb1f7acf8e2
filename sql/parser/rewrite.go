package parser

import (
	"slices"
	"sort"
	"strings"
)

// rewrite is a statement as pg_query must see it, with the way back to the
// offsets of the original.
type rewrite struct {
	text  string
	edits []edit
}

// edit records that original[from:to] became text[start:end].
type edit struct{ from, to, start, end int }

// intervalUnits may follow an unquoted interval's number.
var intervalUnits = []string{"second", "minute", "hour", "day", "week", "month", "year"}

// unitOf returns the singular of the unit that tok names, or "".
func unitOf(tok token, units []string) string {
	i := slices.IndexFunc(units, func(unit string) bool { return tok.is(unit) || tok.is(unit+"s") })
	if i < 0 {
		return ""
	}
	return units[i]
}

// rewriteStatement puts prefix before text, quotes the intervals written as
// "interval N unit", and blanks comments. pg_query's scanner makes tokens of
// comments, so one would break NOT IN, NULLS FIRST or a continued string.
func rewriteStatement(prefix, text string) rewrite {
	w := rewriter{blanked: []byte(text)}
	if prefix != "" {
		w.replace(0, 0, prefix)
	}
	l := lexer{text: text, onContinuation: func(from, to int) { w.blank(from, to, '\n') }}
	var recent [3]token // the latest first
	for {
		tok := l.next()
		w.blank(recent[0].end(), tok.start, ' ')
		if tok.kind == tokenEnd {
			return w.finish()
		}
		if recent[1].is("interval") && recent[2].symbol() != '.' {
			w.quoteInterval(recent[1], recent[0], tok)
		}
		recent = [3]token{tok, recent[0], recent[1]}
	}
}

type rewriter struct {
	blanked []byte // the original, its length unchanged
	copied  int    // how much of blanked has gone to output
	output  []byte
	edits   []edit
}

func (w *rewriter) blank(from, to int, filler byte) {
	for i := from; i < to; i++ {
		w.blanked[i] = filler
	}
}

// quoteInterval changes nothing that PostgreSQL accepts: no name is followed
// directly by a number or parameter and then a word.
func (w *rewriter) quoteInterval(keyword, count, unitWord token) {
	if count.kind != tokenParam && !count.isPlainNumber() {
		return
	}
	switch unit := unitOf(unitWord, intervalUnits); {
	case unit == "":
	case count.kind == tokenParam:
		w.replace(keyword.start, keyword.end(), "(")
		w.replace(unitWord.start, unitWord.end(), "* interval '1 "+unit+"')")
	default:
		w.replace(count.start, unitWord.end(), "'"+count.text+" "+strings.ToLower(unitWord.text)+"'")
	}
}

func (w *rewriter) replace(from, to int, replacement string) {
	w.output = append(w.output, w.blanked[w.copied:from]...)
	start := len(w.output)
	w.output = append(w.output, replacement...)
	w.edits = append(w.edits, edit{from: from, to: to, start: start, end: len(w.output)})
	w.copied = to
}

func (w *rewriter) finish() rewrite {
	return rewrite{text: string(w.output) + string(w.blanked[w.copied:]), edits: w.edits}
}

// original maps an offset in r.text back. One inside a replacement gives the
// start of what was replaced.
func (r rewrite) original(offset int) (original int, replaced bool) {
	i := sort.Search(len(r.edits), func(i int) bool { return r.edits[i].start > offset })
	if i == 0 {
		return offset, false
	}
	e := r.edits[i-1]
	if offset < e.end {
		return e.from, true
	}
	return e.to + offset - e.end, false
}
