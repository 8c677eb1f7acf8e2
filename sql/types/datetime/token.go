package datetime

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/eddydb/eddy/sql/sqlerr"
)

// The faults of input text. inputError words them for the client.
var (
	errSyntax      = errors.New("malformed")
	errFieldRange  = errors.New("field out of range")
	errFieldOrder  = errors.New("month or day out of range")
	errOffsetRange = errors.New("offset out of range")
)

func inputError(fault error, typeName, text string) error {
	switch {
	case errors.Is(fault, errSyntax):
		return sqlerr.New(sqlerr.InvalidDatetimeFormat, `invalid input syntax for type %s: "%s"`, typeName, text)
	case errors.Is(fault, errFieldRange):
		return sqlerr.New(sqlerr.DatetimeFieldOverflow, `date/time field value out of range: "%s"`, text)
	case errors.Is(fault, errFieldOrder):
		return sqlerr.From(inputError(errFieldRange, typeName, text)).
			WithHint("The setting DateStyle gives the order of month, day and year.")
	case errors.Is(fault, errOffsetRange):
		return sqlerr.New(sqlerr.InvalidTimeZoneDisplacement, `time zone displacement out of range: "%s"`, text)
	}
	return fault
}

// shape is what a token looks like. What it means depends on its neighbours.
type shape uint8

const (
	shapeNumber   shape = iota // 1999, 19990108, 1.5
	shapeClock                 // 04:05:06.789
	shapeSigned                // -8, +05:30, -1-2
	shapeCompound              // 1999-01-08, 8/jan/99, america/new_york, utc+3
	shapeWord                  // january, pm, -infinity
)

type token struct {
	shape shape
	text  string // in lower case
}

// The limits on input, not counting spaces and punctuation between tokens.
const (
	maxTokens     = 25
	maxTokenBytes = 256
)

// appendTokens splits the text of a date, timestamp or interval.
func appendTokens(tokens []token, text string) ([]token, error) {
	size := 0
	for {
		if _, text = cutRun(text, isSeparator); text == "" {
			return tokens, nil
		}
		var next token
		switch first := text[0]; {
		case isDigit(first):
			next, text = cutNumeric(text)
		case isLetter(first):
			next, text = cutAlphabetic(text)
		case first == '.':
			_, rest := cutRun(text[1:], isDigit)
			next, text = tokenBefore(shapeNumber, text, rest)
		case isSign(first):
			next, text = cutSigned(text)
		}
		size += len(next.text)
		if next.text == "" || size > maxTokenBytes || len(tokens) == maxTokens {
			return nil, errSyntax
		}
		tokens = append(tokens, token{next.shape, strings.ToLower(next.text)})
	}
}

// tokenBefore makes a token of the part of text that precedes rest.
func tokenBefore(s shape, text, rest string) (token, string) {
	return token{s, text[:len(text)-len(rest)]}, rest
}

func cutNumeric(text string) (token, string) {
	_, rest := cutRun(text, isDigit)
	if strings.HasPrefix(rest, ":") {
		_, rest = cutRun(rest, func(c byte) bool { return isDigit(c) || c == ':' || c == '.' })
		return tokenBefore(shapeClock, text, rest)
	}
	if !startsWith(rest, isDateSeparator) {
		return tokenBefore(shapeNumber, text, rest)
	}
	separator := rest[0]
	second, rest := cutRun(rest[1:], isDigit)
	switch {
	case second == "":
		_, rest = cutRun(rest, func(c byte) bool { return isAlphanumeric(c) || c == separator })
	case rest != "" && rest[0] == separator:
		_, rest = cutRun(rest, func(c byte) bool { return isDigit(c) || c == separator })
	case separator == '.':
		return tokenBefore(shapeNumber, text, rest)
	}
	return tokenBefore(shapeCompound, text, rest)
}

func cutAlphabetic(text string) (token, string) {
	word, rest := cutRun(text, isLetter)
	continues := startsWith(rest, isDateSeparator)
	if startsWith(rest, isDigit) || strings.HasPrefix(rest, "+") {
		continues = !isKeyword(strings.ToLower(word))
	}
	if !continues {
		return token{shapeWord, word}, rest
	}
	_, rest = cutRun(rest, func(c byte) bool { return isAlphanumeric(c) || strings.IndexByte("+-/_.:", c) >= 0 })
	return tokenBefore(shapeCompound, text, rest)
}

// cutSigned returns an empty token if nothing follows the sign.
func cutSigned(text string) (token, string) {
	sign := text[:1]
	_, text = cutRun(text[1:], isSpace)
	switch {
	case startsWith(text, isDigit):
		body, rest := cutRun(text, func(c byte) bool { return isDigit(c) || c == ':' || c == '.' || c == '-' })
		return token{shapeSigned, sign + body}, rest
	case startsWith(text, isLetter):
		word, rest := cutRun(text, isLetter)
		return token{shapeWord, sign + word}, rest
	}
	return token{}, text
}

func cutRun(text string, member func(byte) bool) (run, rest string) {
	end := 0
	for end < len(text) && member(text[end]) {
		end++
	}
	return text[:end], text[end:]
}

func startsWith(text string, member func(byte) bool) bool { return text != "" && member(text[0]) }

func isDigit(c byte) bool         { return '0' <= c && c <= '9' }
func isLetter(c byte) bool        { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }
func isAlphanumeric(c byte) bool  { return isDigit(c) || isLetter(c) }
func isSign(c byte) bool          { return c == '+' || c == '-' }
func isSpace(c byte) bool         { return c == ' ' || '\t' <= c && c <= '\r' }
func isDateSeparator(c byte) bool { return c == '-' || c == '/' || c == '.' }

func isSeparator(c byte) bool {
	return isSpace(c) || ' ' < c && c <= '~' && !isAlphanumeric(c) && !isSign(c) && c != '.'
}

// smallNumber reads digits, of which there may be none. It saturates at a value
// that is out of range for every field of a date.
func smallNumber(digits string) int {
	var n int64
	for i := range len(digits) {
		n = min(n*10+int64(digits[i]-'0'), math.MaxInt32)
	}
	return int(n)
}

// parseFraction reads nothing, or a point and any digits.
func parseFraction(text string) (float64, error) {
	if text == "" || text == "." {
		return 0, nil
	}
	if _, rest := cutRun(text[1:], isDigit); text[0] != '.' || rest != "" {
		return 0, errSyntax
	}
	return strconv.ParseFloat(text, 64)
}

func parseMicros(fractionOfSecond string) (int64, error) {
	fraction, err := parseFraction(fractionOfSecond)
	return int64(math.RoundToEven(fraction * 1e6)), err
}

// clockTime is a time of day, or the time in an interval.
type clockTime struct{ hours, minutes, seconds, micros int64 }

// parseClock reads h:m, h:m:s[.f] or m:s.f. With pairIsMinutes, two parts are always m:s.
func parseClock(text string, pairIsMinutes bool) (clockTime, error) {
	first, rest := cutRun(text, isDigit)
	if !strings.HasPrefix(rest, ":") {
		return clockTime{}, errSyntax
	}
	hours, err := strconv.ParseInt(first, 10, 64)
	if err != nil {
		return clockTime{}, errFieldRange
	}
	second, rest := cutRun(rest[1:], isDigit)
	c := clockTime{hours: hours, minutes: int64(smallNumber(second))}
	if strings.HasPrefix(rest, ":") {
		var third string
		third, rest = cutRun(rest[1:], isDigit)
		c.seconds = int64(smallNumber(third))
	} else if rest != "" || pairIsMinutes {
		c = clockTime{minutes: c.hours, seconds: c.minutes}
	}
	c.micros, err = parseMicros(rest)
	if err != nil {
		return clockTime{}, err
	}
	if c.minutes > 59 || c.seconds > 60 {
		return clockTime{}, errFieldRange
	}
	return c, nil
}

// belowHours returns the microseconds in all parts but the hours.
func (c clockTime) belowHours() int64 { return c.minutes*Minute + c.seconds*Second + c.micros }

// total returns the microseconds since midnight of a time of day.
func (c clockTime) total() int64 { return c.hours*Hour + c.belowHours() }

// isTimeOfDay allows 24:00:00 and a leap second.
func (c clockTime) isTimeOfDay() bool {
	return c.hours <= 24 && c.minutes <= 59 && c.seconds <= 60 && c.total() <= Day
}
