package datetime

import (
	"math"
	"regexp"
	"strconv"
	"strings"
)

// isoHalf describes what comes before or after the T of an ISO 8601 duration.
type isoHalf struct {
	designators map[byte]unit
	// The positional forms are 0001-02-03 and 00010203, or 04:05:06 and 040506.
	positions   [3]unit
	separator   string
	basicDigits int
}

var (
	isoDate = isoHalf{
		designators: map[byte]unit{'Y': unitYear, 'M': unitMonth, 'W': unitWeek, 'D': unitDay},
		positions:   [3]unit{unitYear, unitMonth, unitDay}, separator: "-", basicDigits: 8,
	}
	isoTime = isoHalf{
		designators: map[byte]unit{'H': unitHour, 'M': unitMinute, 'S': unitSecond},
		positions:   [3]unit{unitHour, unitMinute, unitSecond}, separator: ":", basicDigits: 6,
	}
	isoNumber = regexp.MustCompile(`^-?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?`)
)

// maxISONumber keeps the whole part of a number exact in a float.
const maxISONumber = 1e15

// addISO reads what follows the P of an ISO 8601 duration.
func (s *intervalSum) addISO(text string) error {
	if text == "" || len(text) > maxTokenBytes {
		return errSyntax
	}
	date, clock, _ := strings.Cut(text, "T")
	if err := s.addISOHalf(date, &isoDate); err != nil {
		return err
	}
	return s.addISOHalf(clock, &isoTime)
}

func (s *intervalSum) addISOHalf(text string, half *isoHalf) error {
	for first := true; text != ""; first = false {
		q, rest, err := cutISONumber(text)
		switch {
		case err != nil:
			return err
		case rest != "" && half.designators[rest[0]] != 0:
			s.addQuantity(q, half.designators[rest[0]])
			text = rest[1:]
		case first:
			return s.addISOPositions(text, half)
		default:
			return errSyntax
		}
	}
	return nil
}

func (s *intervalSum) addISOPositions(text string, half *isoHalf) error {
	digits, _ := cutRun(strings.TrimPrefix(text, "-"), isDigit)
	for i, u := range half.positions {
		q, rest, err := cutISONumber(text)
		if err != nil {
			return err
		}
		if i == 0 && rest == "" && len(digits) == half.basicDigits {
			s.addQuantity(quantity{whole: q.whole / 10000}, half.positions[0])
			s.addQuantity(quantity{whole: q.whole / 100 % 100}, half.positions[1])
			s.addQuantity(quantity{q.whole % 100, q.fraction}, half.positions[2])
			return nil
		}
		s.addQuantity(q, u)
		if rest == "" {
			return nil
		}
		var separated bool
		text, separated = strings.CutPrefix(rest, half.separator)
		if !separated {
			break
		}
	}
	return errSyntax
}

func cutISONumber(text string) (quantity, string, error) {
	number := isoNumber.FindString(text)
	f, err := strconv.ParseFloat(number, 64)
	switch {
	case err != nil:
		return quantity{}, "", errSyntax
	case math.Abs(f) > maxISONumber:
		return quantity{}, "", errFieldRange
	}
	return splitQuantity(f), text[len(number):], nil
}
