package datetime

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/eddydb/eddy/sql/sqlerr"
)

// scanner reads a text by a to_timestamp template.
type scanner struct {
	text string
	// exact is set by FX, after which no extra blank is skipped.
	exact bool
	// fields holds what has been read, under one keyword for each meaning.
	fields map[string]int64
	// yearDigits is the width of the year's keyword, or 4 if more were written.
	yearDigits, precision int
	twelveHours           bool
	calendar              string // "ISO" or "Gregorian", once a keyword has chosen
	// skipped is the separator just passed over, which may be a sign.
	skipped byte
}

func errTemplate(format string, args ...any) *sqlerr.Error {
	return sqlerr.New(sqlerr.InvalidDatetimeFormat, format, args...)
}

func scanTemplate(text, template string) (*scanner, error) {
	s := &scanner{text: text, fields: map[string]int64{}, precision: MaxPrecision}
	elements := parseTemplate(template)
	spare := 0 // the characters skipped, beyond the template's separators, since the last field
	for i, e := range elements {
		if !s.exact && e.keyword != "FX" && (e.keyword != "" || i == 0) {
			spare += s.skipBlanks()
		}
		if s.text == "" {
			break
		}
		if e.keyword == "" {
			spare = s.skipCharacter(e.written, spare)
			continue
		}
		if spare <= 0 {
			s.skipped = 0
		}
		next := element{}
		if i+1 < len(elements) {
			next = elements[i+1]
		}
		if err := s.field(e, next); err != nil {
			return nil, err
		}
		if e.ordinal != "" {
			s.text = s.text[min(2, len(s.text)):]
		}
		spare = 0
		s.skipped = 0
		if !s.exact {
			spare = s.skipBlanks()
		}
	}
	return s, nil
}

func (s *scanner) skipBlanks() int {
	before := len(s.text)
	s.text = strings.TrimLeft(s.text, " \t\n\r\f\v")
	return before - len(s.text)
}

func isPunctuation(c byte) bool { return c <= '~' && !isAlphanumeric(c) }

func (s *scanner) skipCharacter(written string, spare int) int {
	_, width := utf8.DecodeRuneInString(s.text)
	switch separator := isPunctuation(written[0]); {
	case s.exact:
	case separator && !isPunctuation(s.text[0]), !separator && spare > 0:
		return spare - 1
	}
	s.skipped = s.text[0]
	s.text = s.text[width:]
	return spare
}

// meanings gives the field that a keyword sets, where that is another's, and its width.
var meanings = map[string]struct {
	field string
	width int
}{
	"YYYY": {"Y", 4}, "YYY": {"Y", 3}, "YY": {"Y", 2}, "Y": {"Y", 1}, "IYYY": {"Y", 4}, "IYY": {"Y", 3}, "IY": {"Y", 2}, "I": {"Y", 1},
	"CC": {"CC", 2}, "Q": {"Q", 1}, "MM": {"MM", 2}, "WW": {"WW", 2}, "IW": {"WW", 2}, "W": {"W", 1},
	"DDD": {"DDD", 3}, "IDDD": {"DDD", 3}, "DD": {"DD", 2}, "D": {"D", 1}, "ID": {"D", 1}, "J": {"J", 1},
	"HH24": {"HH", 2}, "HH12": {"HH", 2}, "HH": {"HH", 2}, "MI": {"MI", 2}, "SS": {"SS", 2}, "SSSS": {"SSSS", 4}, "SSSSS": {"SSSS", 4},
	"MS": {"MS", 3}, "US": {"US", 6},
	"FF1": {"US", 1}, "FF2": {"US", 2}, "FF3": {"US", 3}, "FF4": {"US", 4}, "FF5": {"US", 5}, "FF6": {"US", 6},
	"TZH": {"TZH", 2}, "TZM": {"TZM", 2},
}

var gregorianKeywords = strings.Fields("YYYY YYY YY Y Y,YYY MM MON MONTH RM WW W DDD DD D")

func (s *scanner) field(e, next element) error {
	calendar := s.calendar
	if e.keyword[0] == 'I' {
		calendar = "ISO"
	} else if slices.Contains(gregorianKeywords, e.keyword) {
		calendar = "Gregorian"
	}
	s.calendar = cmp.Or(s.calendar, calendar)
	if s.calendar != calendar {
		return errTemplate("invalid combination of date conventions").
			WithHint("Do not mix Gregorian and ISO week date conventions in a formatting template.")
	}
	if _, isNumber := meanings[e.keyword]; isNumber {
		return s.numberField(e, next)
	}
	switch e.keyword {
	case "FX":
		s.exact = true
		return nil
	case "Y,YYY":
		thousands, rest := cutRun(s.text, isDigit)
		if thousands == "" || len(rest) < 2 || rest[0] != ',' {
			return errTemplate("invalid input string for \"Y,YYY\"")
		}
		units, _ := cutRun(rest[1:min(4, len(rest))], isDigit)
		s.text = rest[1+len(units):]
		s.yearDigits = 4
		return s.set(e, "Y", int64(smallNumber(thousands))*1000+int64(smallNumber(units)))
	case "TZ", "OF":
		return sqlerr.New(sqlerr.FeatureNotSupported, "formatting field \"%s\" is only supported in to_char", e.written)
	}
	return s.wordField(e)
}

func (s *scanner) set(e element, field string, n int64) error {
	if old := s.fields[field]; old != 0 && old != n {
		return errTemplate("conflicting values for \"%s\" field in formatting string", e.written).
			WithDetail("This value contradicts a previous setting for the same field type.")
	}
	s.fields[field] = n
	return nil
}

func (s *scanner) numberField(e, next element) error {
	meaning := meanings[e.keyword]
	if e.keyword == "TZH" {
		s.fields["sign"] = 1
		if s.text[0] == '-' || s.skipped == '-' && !isSign(s.text[0]) {
			s.fields["sign"] = -1
		}
		s.text = strings.TrimLeft(s.text[:1], "+- ") + s.text[1:]
	}
	s.skipBlanks()
	// A number ends where its digits do, unless another follows at once.
	_, followed := meanings[next.keyword]
	numberFollows := followed && next.keyword != "TZH" || next.keyword == "" && startsWith(next.written, isDigit)
	fixed := !e.fill && e.ordinal == "" && numberFollows
	source := s.text
	if fixed && len(source) < meaning.width {
		return errTemplate("source string too short for \"%s\" formatting field", e.written)
	}
	if fixed {
		source = source[:meaning.width]
	}
	sign := 0
	if startsWith(source, isSign) {
		sign = 1
	}
	digits, _ := cutRun(source[sign:], isDigit)
	if digits == "" || fixed && sign+len(digits) < meaning.width {
		return errTemplate("invalid value \"%s\" for \"%s\"", strings.ToValidUTF8(source[:min(len(source), meaning.width)], ""), e.written)
	}
	n, err := strconv.ParseInt(source[:sign+len(digits)], 10, 32)
	if err != nil {
		return sqlerr.New(sqlerr.DatetimeFieldOverflow, "value for \"%s\" in source string is out of range", e.written)
	}
	switch s.text = s.text[sign+len(digits):]; meaning.field {
	case "Y":
		s.yearDigits = meaning.width
		if meaning.width < 4 && len(digits) < 4 {
			n = nearestYear(n)
		}
	case "MS", "US":
		n *= int64(math.Pow10(max(0, fractionPlaces(meaning.field)-len(digits))))
		if e.keyword[0] == 'F' {
			s.precision = meaning.width
		}
	case "HH":
		s.twelveHours = s.twelveHours || e.keyword != "HH24"
	case "D":
		if e.keyword == "ID" {
			n = n%7 + 1
		}
	}
	return s.set(e, meaning.field, n)
}

// nearestYear completes a short year to the one nearest 2020.
func nearestYear(n int64) int64 {
	switch {
	case n < 70, n >= 100 && n < 520:
		return n + 2000
	case n < 100:
		return n + 1900
	}
	return n + 1000
}

func (s *scanner) wordField(e element) error {
	field := "MM"
	first := int64(1)
	words := romanMonths
	switch e.keyword {
	case "AM", "PM", "A.M.", "P.M.":
		field = "PM"
		first = 0
		words = []string{"A" + e.keyword[1:], "P" + e.keyword[1:]}
		s.twelveHours = true
	case "AD", "BC":
		field = "BC"
		first = 0
		words = []string{"AD", "BC"}
	case "A.D.", "B.C.":
		field = "BC"
		first = 0
		words = []string{"A.D.", "B.C."}
	case "MONTH", "MON":
		words = namesOf(monthsPerYear, len(e.keyword) == 3, func(i int) string { return time.Month(i + 1).String() })
	case "DAY", "DY":
		field, words = "D", namesOf(7, len(e.keyword) == 2, func(i int) string { return time.Weekday(i).String() })
	}
	longest := -1
	for i, word := range words {
		if strings.EqualFold(s.text[:min(len(word), len(s.text))], word) && (longest < 0 || len(word) > len(words[longest])) {
			longest = i
		}
	}
	if longest < 0 {
		written, _, _ := strings.Cut(s.text, " ")
		return errTemplate("invalid value \"%s\" for \"%s\"", written, e.written).
			WithDetail("The given value did not match any of the allowed values for this field.")
	}
	s.text = s.text[len(words[longest]):]
	return s.set(e, field, first+int64(longest))
}

func namesOf(count int, short bool, name func(int) string) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = name(i)
		if short {
			names[i] = names[i][:3]
		}
	}
	return names
}
