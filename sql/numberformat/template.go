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
	// Whole and Places count the digits before and after the point, and Shift the 9s after V.
	Whole, Places, Shift int
	// Scientific is set by EEEE, and Roman by RN.
	Scientific, Roman bool

	point, shifting, fill, blank bool
	// firstZero is the position of the first 0 before the point, or -1. zerosEnd counts the digits up to the last 0.
	firstZero, zerosEnd int
	// The signs: MI sets minus, PL plus, SG both, PR brackets and S anchored.
	minus, plus, brackets, anchored bool
	// signAfter is set if S follows all the digits before the point, and none after V.
	signAfter bool
}

// element is a keyword in upper case, or else text to be taken as it is.
type element struct{ keyword, written string }

var (
	keywords = strings.Fields(", . 0 9 B C D EEEE FM G L MI PL PR RN SG SP S TH V")
	synonyms = map[string]string{"D": ".", "G": ","}
)

func errSyntax(message string) *sqlerr.Error { return sqlerr.New(sqlerr.SyntaxError, "%s", message) }

// Parse reads a template.
func Parse(text string) (*Template, error) {
	t := &Template{firstZero: -1}
	for quoted := false; text != ""; {
		begins := func(k string) bool { return strings.HasPrefix(text, k) || strings.HasPrefix(text, strings.ToLower(k)) }
		i := slices.IndexFunc(keywords, begins)
		switch {
		case text[0] == '"':
			quoted = !quoted
			text = text[1:]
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
		text = text[len(e.written):]
		if synonyms[e.keyword] != "" {
			e.keyword = synonyms[e.keyword]
		}
		if err := t.add(e); err != nil {
			return nil, err
		}
	}
	return t, nil
}

func (t *Template) add(e element) error {
	if t.Scientific {
		return errSyntax(`"EEEE" must be the last pattern used`)
	}
	t.elements = append(t.elements, e)
	switch e.keyword {
	case "0", "9":
		if t.brackets {
			return errSyntax(`"` + e.keyword + `" must be ahead of "PR"`)
		}
		t.addDigit(e.keyword == "0")
	case ".":
		if t.point {
			return errSyntax("multiple decimal points")
		}
		t.point = true
	case "V":
		t.shifting = true
	case "S", "PR", "MI", "PL", "SG":
		return t.addSign(e.keyword)
	case "B":
		t.blank = t.blank || t.Whole+t.Places == 0
	case "FM":
		t.fill = true
	case "RN":
		t.Roman = true
	case "EEEE":
		if t.fill || t.blank || t.hasSign() || t.Roman || t.shifting {
			return errSyntax(`"EEEE" is incompatible with other formats`).
				WithDetail(`"EEEE" may only be used together with digit and decimal point patterns.`)
		}
		t.Scientific = true
	}
	if t.point && t.shifting {
		return errSyntax(`cannot use "V" and decimal point together`)
	}
	return nil
}

func (t *Template) hasSign() bool { return t.minus || t.plus || t.brackets || t.anchored }

func (t *Template) addSign(keyword string) error {
	switch {
	case keyword == "S" && t.anchored:
		return errSyntax(`cannot use "S" twice`)
	case keyword == "S" && t.hasSign():
		return errSyntax(`cannot use "S" and "PL"/"MI"/"SG"/"PR" together`)
	case keyword == "PR" && (t.anchored || t.plus || t.minus):
		return errSyntax(`cannot use "PR" and "S"/"PL"/"MI"/"SG" together`)
	case t.anchored:
		return errSyntax(`cannot use "S" and "` + keyword + `" together`)
	}
	t.minus = t.minus || keyword == "MI" || keyword == "SG"
	t.plus = t.plus || keyword == "PL" || keyword == "SG"
	t.brackets = t.brackets || keyword == "PR"
	t.anchored = keyword == "S"
	t.signAfter = t.anchored && t.Shift == 0
	return nil
}

func (t *Template) addDigit(zero bool) {
	if zero && t.firstZero < 0 && !t.point {
		t.firstZero = t.Whole
	}
	switch {
	case t.point:
		t.Places++
	case t.shifting && !zero:
		t.Shift++
	default:
		t.Whole++
	}
	if zero {
		t.zerosEnd = t.Whole + t.Places
	}
	if !t.point {
		t.signAfter = false
	}
}
