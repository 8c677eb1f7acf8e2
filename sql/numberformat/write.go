package numberformat

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types/datetime"
)

// writer fills in a Template from left to right. Each 9, 0 and point of the template is a slot.
// The first slots are padding, and each of the rest takes a character of the number.
type writer struct {
	*Template
	strings.Builder
	negative bool
	// number has no sign. It is all # if it does not fit.
	number  string
	places  int
	padding int
	// lastShown is, under FM, the index in number after which zeros are left out. Otherwise it is -1.
	lastShown int
	// closingSlot is the slot after which a trailing sign or bracket stands.
	closingSlot int

	slot, next int
	// signDue is set until the sign that precedes the first digit has been dealt with.
	signDue bool
	// afterDigit is set if the latest slot showed one.
	afterDigit bool
	// exhausted is set once a slot has found the number used up. PostgreSQL's result ends there.
	exhausted bool
}

// Format fills in the template with a number in plain decimal notation, which has been
// multiplied by ten to the Shift and rounded to so many places, at most Places. It may also be
// NaN or an infinity, which is written as a word where that fits.
func (t *Template) Format(number string, places int) (string, error) {
	number, negative := strings.CutPrefix(number, "-")
	whole, _, _ := strings.Cut(number, ".")
	if t.Roman {
		n, _ := strconv.Atoi(whole) // which is 0 if it is no number
		return t.roman(n, negative), nil
	}
	w := &writer{Template: t, negative: negative, number: number, places: places}
	slots := t.Whole + t.Shift
	if len(whole) > slots {
		w.number = strings.Repeat("#", slots) + "." + strings.Repeat("#", places)
	} else {
		w.padding = slots - len(whole)
	}
	w.signDue = !t.minus && (negative || !t.fill || t.plus || t.anchored)
	w.lastShown = w.findLastShown()
	w.closingSlot = slots + places - 2
	if w.signDue || w.padding > 0 {
		w.closingSlot++
	}
	if t.point {
		w.closingSlot++
	}
	for _, e := range t.elements {
		if err := w.write(e); err != nil {
			return "", err
		}
		if w.exhausted {
			break
		}
	}
	return w.String(), nil
}

func (w *writer) findLastShown() int {
	if !w.fill || !w.point || !strings.Contains(w.number, ".") {
		return -1
	}
	significant := len(strings.TrimRight(w.number, "0")) - 1
	return max(significant, min(w.zerosEnd-w.padding, len(w.number)-1))
}

func (w *writer) pad() {
	if !w.fill {
		w.WriteByte(' ')
	}
}

// signed writes one of two signs, where a space is padding.
func (w *writer) signed(plus, minus byte) {
	sign := plus
	if w.negative {
		sign = minus
	}
	if sign == ' ' {
		w.pad()
	} else {
		w.WriteByte(sign)
	}
}

func (w *writer) write(e element) error {
	switch e.keyword {
	case "":
		w.WriteString(e.written)
	case "0", "9", ".":
		w.fillSlot(e.keyword == "0")
	case ",":
		if w.afterDigit {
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
	case "SG":
		w.signed('+', '-')
	case "TH":
		return w.writeOrdinal(e.written)
	}
	return nil
}

func (w *writer) writeOrdinal(written string) error {
	if w.negative || w.point || w.number[0] == '#' {
		return nil
	}
	if last := w.number[len(w.number)-1]; last < '0' || last > '9' {
		return sqlerr.New(sqlerr.InvalidTextRepresentation, `"%s" is not a number`, w.number)
	}
	w.WriteString(datetime.OrdinalSuffix(w.number, written))
	return nil
}

func (w *writer) fillSlot(isZero bool) {
	zeroFilled := w.firstZero >= 0 && w.slot >= w.firstZero
	inNumber := w.slot >= w.padding
	if w.signDue && (inNumber || zeroFilled) && (!w.atLoneZero() || w.endsAtPoint()) {
		w.openSign()
	}
	w.afterDigit = false
	switch {
	case inNumber:
		w.takeCharacter(isZero)
	case zeroFilled:
		w.WriteByte('0')
		w.afterDigit = true
	default:
		w.pad()
	}
	if w.slot == w.closingSlot && w.next != w.lastShown && !w.exhausted {
		w.closeSign()
	}
	w.slot++
}

// atLoneZero reports whether the next character is the 0 of a number such as 0.5, which a 9 does not show.
func (w *writer) atLoneZero() bool {
	return w.firstZero < 0 && w.next == 0 && w.number[0] == '0' && w.places > 0
}

func (w *writer) endsAtPoint() bool { return w.lastShown >= 0 && w.number[w.lastShown] == '.' }

func (w *writer) takeCharacter(isZero bool) {
	switch {
	case w.lastShown >= 0 && w.next > w.lastShown && !isZero:
	case w.next == len(w.number):
		w.exhausted = true
	case w.number[w.next] == '.':
		w.WriteByte('.')
	case w.atLoneZero() && w.endsAtPoint():
		w.WriteByte('0')
	case w.atLoneZero():
		w.pad()
	default:
		w.WriteByte(w.number[w.next])
		w.afterDigit = true
	}
	w.next = min(w.next+1, len(w.number))
}

func (w *writer) openSign() {
	switch {
	case w.anchored && w.signAfter:
	case w.anchored:
		w.signed('+', '-')
	case w.brackets:
		w.signed(' ', '<')
	default:
		w.signed(' ', '-')
	}
	w.signDue = false
}

func (w *writer) closeSign() {
	switch {
	case w.brackets && !w.signDue:
		w.signed(' ', '>')
	case w.anchored && w.signAfter:
		w.signed('+', '-')
	}
}

func (t *Template) roman(n int, negative bool) string {
	const width = 15
	var numeral string
	if negative || n < 1 || n > 3999 {
		numeral = strings.Repeat("#", width)
		n = 0
	}
	for i, letters := range strings.Fields("M CM D CD C XC L XL X IX V IV I") {
		value := [...]int{1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1}[i]
		numeral = numeral + strings.Repeat(letters, n/value)
		n = n % value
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
	}
	if number[0] != '-' {
		return " " + number
	}
	return number
}
