// Package numberformat writes and reads numbers by the templates of to_char and to_number,
// in the C locale.
package numberformat

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/eddydb/eddy/sql/sqlerr"
)

// Template is a parsed template.
type Template struct {
	elements []element
	// Whole and Places count the digits before and after the point. Shift, which
	// Whole includes, counts those after V.
	Whole, Places, Shift int
	// Scientific is set by EEEE, and Roman by RN.
	Scientific, Roman bool

	point, fill bool
	// Digits are always shown from firstZero, and under FM up to lastZero; -1 if there is no 0.
	firstZero, lastZero int
	// sign is S, PR, MI or SG, whichever takes the place of the usual one.
	sign      string
	signAfter bool // S follows the digits
}

// element is a keyword in upper case, or else text to be taken as it is.
type element struct{ keyword, written string }

var (
	keywords = strings.Fields(", . 0 9 B C D EEEE FM G L MI PL PR RN SG SP S TH V")
	synonyms = map[string]string{"D": ".", "G": ","}
)

func errSyntax(message string) error { return sqlerr.New(sqlerr.SyntaxError, "%s", message) }

// Parse reads a template.
func Parse(text string) (*Template, error) {
	t := &Template{firstZero: -1, lastZero: -1}
	for quoted, shifting := false, false; text != ""; {
		i := slices.IndexFunc(keywords, func(k string) bool { return strings.HasPrefix(text, k) || strings.HasPrefix(text, strings.ToLower(k)) })
		switch {
		case text[0] == '"':
			quoted, text = !quoted, text[1:]
			continue
		case quoted || i < 0:
			if len(text) > 1 && text[0] == '\\' && (quoted || text[1] == '"') {
				text = text[1:]
			}
			_, width := utf8.DecodeRuneInString(text)
			t.elements, text = append(t.elements, element{written: text[:width]}), text[width:]
			continue
		}
		e := element{keywords[i], text[:len(keywords[i])]}
		if text = text[len(e.written):]; synonyms[e.keyword] != "" {
			e.keyword = synonyms[e.keyword]
		}
		shifting = shifting || e.keyword == "V"
		if err := t.add(e, shifting); err != nil {
			return nil, err
		}
	}
	return t, nil
}

func (t *Template) add(e element, shifting bool) error {
	if t.Scientific {
		return errSyntax(`"EEEE" must be the last pattern used`)
	}
	t.elements = append(t.elements, e)
	switch e.keyword {
	case "0", "9":
		if t.sign == "PR" {
			return errSyntax(`"` + e.keyword + `" must be ahead of "PR"`)
		}
		t.addDigit(e.keyword == "0", shifting)
	case ".", "V":
		if t.point && e.keyword == "." {
			return errSyntax("multiple decimal points")
		} else if t.point = t.point || e.keyword == "."; t.point && shifting {
			return errSyntax(`cannot use "V" and decimal point together`)
		}
	case "S", "PR", "MI", "SG":
		if t.sign == "S" || t.sign != "" && (e.keyword == "S" || e.keyword == "PR") {
			return errSyntax(`cannot use "` + e.keyword + `" and "` + t.sign + `" together`)
		}
		t.sign, t.signAfter = e.keyword, e.keyword == "S" && (t.point || t.Whole > 0)
	case "FM":
		t.fill = true
	case "RN":
		t.Roman = true
	case "EEEE":
		if t.Scientific = true; t.fill || t.sign != "" || t.Roman || shifting {
			return errSyntax(`"EEEE" is incompatible with other formats`)
		}
	}
	return nil
}

func (t *Template) addDigit(zero, shifting bool) {
	if position := t.Whole + t.Places; zero {
		if t.lastZero = position; t.firstZero < 0 && !t.point {
			t.firstZero = position
		}
	}
	if t.point {
		t.Places++
	} else if t.Whole++; shifting {
		t.Shift++
	}
	t.signAfter = false
}
