package numberformat

import (
	"strings"
	"unicode/utf8"

	"github.com/eddydb/eddy/sql/sqlerr"
)

// reader collects a number's digits as a Template finds them.
type reader struct {
	*Template
	text     string
	number   []byte
	negative bool
	// places counts the digits after the point, and is -1 before it.
	places int
}

// Scan returns in plain decimal notation the number in text, which is still to be divided
// by ten to the Shift. Like PostgreSQL, it passes over what does not fit.
func (t *Template) Scan(text string) (string, error) {
	if t.Roman || t.Scientific {
		return "", sqlerr.Unsupported("RN or EEEE for input")
	}
	r := &reader{Template: t, text: text, places: -1}
	for _, e := range t.elements {
		if r.text == "" {
			break
		}
		r.read(e)
	}
	if r.negative {
		return "-" + string(r.number), nil
	}
	return " " + string(r.number), nil
}

func (r *reader) accept(set string) bool {
	found := r.text != "" && strings.IndexByte(set, r.text[0]) >= 0
	if found {
		r.text = r.text[1:]
	}
	return found
}

func (r *reader) acceptSign() bool {
	minus := r.accept("-") || r.brackets && r.accept("<")
	r.negative = r.negative || minus
	return minus || r.accept("+")
}

func (r *reader) skip() {
	_, width := utf8.DecodeRuneInString(r.text)
	r.text = r.text[width:]
}

// skipSymbol passes over a character, unless it is part of the number.
func (r *reader) skipSymbol() {
	if r.text != "" && strings.IndexByte("0123456789.,+-", r.text[0]) < 0 {
		r.skip()
	}
}

func (r *reader) read(e element) {
	switch e.keyword {
	case "0", "9", ".":
		r.digit(e.keyword != ".")
	case ",":
		r.accept(",")
	case "MI", "PL", "SG":
		if !r.acceptSign() {
			r.skipSymbol()
		}
	case "TH":
		r.skipSymbol()
		r.skipSymbol()
	case "L":
		r.skipSymbol()
	case "":
		r.skip()
	}
}

func (r *reader) digit(maySign bool) {
	r.accept(" ")
	if maySign && len(r.number) == 0 {
		r.acceptSign()
	}
	if r.text == "" {
		return
	}
	switch c := r.text[0]; {
	case c >= '0' && c <= '9' && r.places < r.Places:
		r.number = append(r.number, c)
		if r.places >= 0 {
			r.places++
		}
	case c == '.' && r.point && r.places < 0:
		r.number = append(r.number, c)
		r.places = 0
	case len(r.number) > 0 && (r.minus || r.plus) && r.acceptSign():
		return
	}
	r.skip()
	if r.anchored && len(r.number) > 0 {
		r.acceptSign()
	}
}
