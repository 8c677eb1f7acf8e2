package datetime

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/eddydb/eddy/sql/sqlerr"
)

// ParseInterval reads PostgreSQL's, the SQL standard's and ISO 8601's forms. The
// last of the fields is the unit of a bare number; they restrict nothing here.
func ParseInterval(text string, fields Fields, style IntervalStyle) (Interval, error) {
	var sum intervalSum
	var err error
	if designated, ok := strings.CutPrefix(text, "P"); ok {
		err = sum.addISO(designated)
	} else {
		err = sum.addText(text, fields, style)
	}
	switch {
	case sum.overflowed, errors.Is(err, errFieldRange):
		return Interval{}, sqlerr.New(sqlerr.IntervalFieldOverflow, `interval field value out of range: "%s"`, text)
	case err != nil:
		return Interval{}, inputError(err, "interval", text)
	}
	return sum.interval(sum.years*monthsPerYear+sum.months, sum.days, sum.micros)
}

// quantity is a number whose two parts have the same sign.
type quantity struct {
	whole    int64
	fraction float64
}

// intervalSum adds up the quantities in a text.
type intervalSum struct {
	checked
	years, months, days, micros int64
	stated                      uint32 // a bit for each unit
}

// addQuantity spills a fraction into the smaller parts, except that a fraction
// of a year is rounded to months.
func (s *intervalSum) addQuantity(q quantity, u unit) {
	count := func(part *int64, n, times int64) { *part = int64(s.narrow(s.add(*part, s.scale(n, times)))) }
	length := unitLengths[u]
	switch {
	case u >= unitYear:
		years := int64(length.Months / monthsPerYear)
		count(&s.years, q.whole, years)
		count(&s.months, int64(math.RoundToEven(q.fraction*float64(years)*monthsPerYear)), 1)
	case u == unitMonth:
		count(&s.months, q.whole, 1)
		s.addQuantity(splitQuantity(q.fraction*daysPerMonth), unitDay)
	case u == unitWeek:
		count(&s.days, q.whole, 7)
		s.addQuantity(splitQuantity(q.fraction*7), unitDay)
	case u == unitDay:
		count(&s.days, q.whole, 1)
		s.addFraction(q.fraction, Day)
	default:
		s.micros = s.add(s.micros, s.scale(q.whole, length.Micros))
		s.addFraction(q.fraction, length.Micros)
	}
}

// addFraction rounds halves of a microsecond towards zero.
func (s *intervalSum) addFraction(fraction float64, micros int64) {
	q := splitQuantity(fraction * float64(micros))
	s.micros = s.add(s.micros, q.whole+int64(math.RoundToEven(q.fraction)))
}

func splitQuantity(f float64) quantity {
	whole, fraction := math.Modf(f)
	return quantity{int64(whole), fraction}
}

// claim refuses a second mention of any unit from first to last.
func (s *intervalSum) claim(first, last unit) error {
	units := uint32(1)<<(last+1) - 1<<first
	if s.stated&units != 0 {
		return errSyntax
	}
	s.stated |= units
	return nil
}

// addText reads from the end, so that a unit is known before its number.
func (s *intervalSum) addText(text string, fields Fields, style IntervalStyle) error {
	var buffer [maxTokens]token
	tokens, err := appendTokens(buffer[:0], text)
	if err != nil {
		return err
	}
	if style == StandardInterval {
		spreadSign(tokens)
	}
	next, ago := fieldSets[fields].last, false
	for _, t := range slices.Backward(tokens) {
		switch {
		case t.text == "ago":
			next = 0
			ago = true
		case t.shape == shapeWord:
			if next = unitNamed(t.text); !next.isLength() {
				return errSyntax
			}
		case t.shape == shapeClock, t.shape == shapeSigned && strings.Contains(t.text, ":"):
			next = unitDay
			err = s.addClock(t.text, fields)
		default:
			next, err = s.addNumber(t.text, next)
		}
		if err != nil || s.overflowed {
			return err
		}
	}
	if s.stated == 0 {
		return errSyntax
	}
	if ago {
		s.years = int64(s.narrow(-s.years))
		s.months = int64(s.narrow(-s.months))
		s.days = int64(s.narrow(-s.days))
		s.micros = s.sub(0, s.micros)
	}
	return nil
}

// spreadSign applies a leading minus to all quantities, as the SQL standard does, unless another has a sign of its own.
func spreadSign(tokens []token) {
	isSigned := func(t token) bool { return isSign(t.text[0]) }
	if len(tokens) == 0 || tokens[0].text[0] != '-' || slices.ContainsFunc(tokens[1:], isSigned) {
		return
	}
	for i, t := range tokens {
		if i > 0 && t.shape != shapeWord {
			tokens[i].text = "-" + t.text
		}
	}
}

func (s *intervalSum) addClock(text string, fields Fields) error {
	sign, unsigned := cutRun(text, isSign)
	clock, err := parseClock(unsigned, fields == fieldMinute|fieldSecond)
	if err != nil && sign != "" {
		return errSyntax
	}
	if err != nil {
		return err
	}
	hours, rest := clock.hours, clock.belowHours()
	if sign == "-" {
		hours = -hours
		rest = -rest
	}
	s.micros = s.add(s.micros, s.add(s.scale(hours, Hour), rest))
	return s.claim(unitMicrosecond, unitHour)
}

// addNumber reads a quantity of u, or years-months. It returns the unit of a
// bare number that comes before this one.
func (s *intervalSum) addNumber(text string, u unit) (unit, error) {
	sign, rest := cutRun(text, isSign)
	digits, rest := cutRun(rest, isDigit)
	whole, err := strconv.ParseInt(sign+"0"+digits, 10, 64)
	if err != nil {
		return 0, errFieldRange
	}
	direction := int64(1)
	if sign == "-" {
		direction = -1
	}
	if tail, ok := strings.CutPrefix(rest, "-"); ok {
		digits, rest = cutRun(tail, isDigit)
		months := int64(smallNumber(digits))
		if months >= monthsPerYear {
			return 0, errFieldRange
		}
		if rest != "" {
			return 0, errSyntax
		}
		u = unitMonth
		whole = s.add(s.scale(whole, monthsPerYear), direction*months)
	}
	fraction, err := parseFraction(rest)
	if err != nil || u == 0 || u == unitQuarter {
		return 0, errSyntax
	}
	s.addQuantity(quantity{whole, float64(direction) * fraction}, u)
	switch {
	case u == unitHour:
		return unitDay, s.claim(u, u)
	case u == unitSecond && fraction != 0:
		return u, s.claim(unitMicrosecond, u)
	}
	return u, s.claim(u, u)
}
