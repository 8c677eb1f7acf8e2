package numberformat

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/eddydb/eddy/sql/types/datetime"
)

// writer fills in a Template from left to right.
type writer struct {
	*Template
	strings.Builder
	negative bool
	// digits has one for each of the template's, with a space for each that is not shown.
	digits   string
	position int
	// started is set once a digit or the point has been written, and with it the sign.
	started bool
}

// Format fills in the template with a number in plain decimal notation, which has been
// multiplied by ten to the Shift and has no more than Places decimals. It may also be
// NaN or an infinity.
func (t *Template) Format(number string) string {
	number, negative := strings.CutPrefix(number, "-")
	whole, fraction, _ := strings.Cut(number, ".")
	if t.Roman {
		n, _ := strconv.Atoi(whole) // which is 0 if it is no number
		return t.roman(n, negative)
	}
	w := &writer{Template: t, negative: negative && strings.Trim(number, "0.") != "", digits: t.digitsOf(whole, fraction)}
	for _, e := range t.elements {
		w.write(e)
	}
	return w.String()
}

func (t *Template) digitsOf(whole, fraction string) string {
	if len(whole) > t.Whole || whole == "Infinity" {
		return strings.Repeat("#", t.Whole+t.Places)
	}
	if t.fill {
		kept := min(len(fraction), max(0, t.lastZero+1-t.Whole))
		fraction = fraction[:kept] + strings.TrimRight(fraction[kept:], "0")
	}
	if whole == "0" && t.point && (fraction != "" || !t.fill) {
		whole = ""
	}
	if t.firstZero >= 0 {
		whole = strings.Repeat("0", max(0, t.Whole-t.firstZero-len(whole))) + whole
	}
	return fmt.Sprintf("%*s%s", t.Whole, whole, fraction)
}

func (w *writer) pad() {
	if !w.fill {
		w.WriteByte(' ')
	}
}

// signed writes one of two signs, where a space is padding.
func (w *writer) signed(plus, minus byte) {
	if w.negative {
		plus = minus
	}
	if plus == ' ' {
		w.pad()
	} else {
		w.WriteByte(plus)
	}
}

func (w *writer) start() {
	switch {
	case w.started:
	case w.sign == "":
		w.signed(' ', '-')
	case w.sign == "PR":
		w.signed(' ', '<')
	case w.sign == "S" && !w.signAfter:
		w.signed('+', '-')
	}
	w.started = true
}

func (w *writer) write(e element) {
	switch e.keyword {
	case "":
		w.WriteString(e.written)
	case "0", "9":
		if w.position++; w.position > len(w.digits) {
			break
		} else if digit := w.digits[w.position-1]; digit == ' ' {
			w.pad()
		} else {
			w.start()
			w.WriteByte(digit)
		}
	case ".":
		w.start()
		w.WriteByte('.')
	case ",":
		if w.started {
			w.WriteByte(',')
		} else {
			w.pad()
		}
	case "L":
		w.WriteByte(' ')
	case "MI":
		w.signed(' ', '-')
	case "PL":
		w.signed('+', ' ')
	case "PR":
		w.signed(' ', '>')
	case "SG", "S":
		if e.keyword == "SG" || w.signAfter {
			w.signed('+', '-')
		}
	case "TH":
		if digits := strings.TrimSpace(w.digits); !w.negative && !w.point && digits != "" && digits[0] != '#' {
			w.WriteString(datetime.OrdinalSuffix(digits, e.written))
		}
	}
}

func (t *Template) roman(n int, negative bool) string {
	const width = 15
	var numeral string
	if negative || n < 1 || n > 3999 {
		numeral, n = strings.Repeat("#", width), 0
	}
	for i, letters := range strings.Fields("M CM D CD C XC L XL X IX V IV I") {
		value := [...]int{1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1}[i]
		numeral, n = numeral+strings.Repeat(letters, n/value), n%value
	}
	if !t.fill {
		numeral = fmt.Sprintf("%*s", width, numeral)
	}
	var text strings.Builder
	for _, e := range t.elements {
		switch e.written {
		case "RN":
			text.WriteString(numeral)
		case "rn":
			text.WriteString(strings.ToLower(numeral))
		default:
			if e.keyword == "" {
				text.WriteString(e.written)
			}
		}
	}
	return text.String()
}

// FormatScientific takes a number that is already in the notation of %e, with Places
// decimals, or is "" for one that is not finite.
func (t *Template) FormatScientific(number string) string {
	if number == "" {
		return " " + strings.Repeat("#", t.Whole) + "." + strings.Repeat("#", t.Places+len("e+00"))
	} else if number[0] != '-' {
		return " " + number
	}
	return number
}
