package datetime

import (
	"math"
	"strings"
	"time"
)

// number reads a token of digits with at most one point.
func (p *momentParser) number(text string) error {
	point := strings.IndexByte(text, '.')
	switch {
	case point >= 0 && p.seen&partDate == 0:
		return p.date(text) // 1999.008
	case point > 2, len(text) >= 6 && (p.seen&partDate == 0 || !p.has(partClock)):
		return p.runTogether(text)
	case point >= 0:
		return errSyntax
	}
	return p.datePart(text)
}

// date reads the rest of a date from one token. A month's name is taken first,
// because it decides what the numbers mean.
func (p *momentParser) date(text string) error {
	var buffer [3]string
	numbers := buffer[:0]
	for text != "" {
		var run string
		switch _, text = cutRun(text, func(c byte) bool { return !isAlphanumeric(c) }); {
		case text == "":
			return errSyntax
		case isDigit(text[0]):
			run, text = cutRun(text, isDigit)
			numbers = append(numbers, run)
		default:
			run, text = cutRun(text, isLetter)
			p.month = monthNames[run]
			p.namedMonth = true
			if p.month == 0 || p.claim(partMonth) != nil {
				return errSyntax
			}
		}
		text = text[min(1, len(text)):]
	}
	for _, digits := range numbers {
		if err := p.datePart(digits); err != nil {
			return err
		}
	}
	if p.seen&^partZone != partDate {
		return errSyntax
	}
	return nil
}

// datePart places a number in the setting's order, unless its length shows that it is a year.
func (p *momentParser) datePart(digits string) error {
	n, long := smallNumber(digits), len(digits) > 2
	if n == math.MaxInt32 {
		return errFieldRange
	}
	switch stated := p.seen & partDate; {
	case stated == partDate:
		return p.runTogether(digits)
	case stated == partYear && len(digits) == 3 && n >= 1 && n <= 366:
		p.month = 1
		p.day = n
		p.ordinalDay = true
		return p.claim(partMonth | partDay)
	case stated == partMonth|partDay, (long || p.setting.Order == YMD) && (stated == 0 || stated == partMonth && p.namedMonth):
		p.year = n
		p.shortYear = !long
		return p.claim(partYear)
	case stated == partYear|partMonth && p.namedMonth && long && p.shortYear: // in 08-Jan-1999, the day was taken for the year
		p.day = p.year
		p.year = n
		p.shortYear = false
		return p.claim(partDay)
	case stated == 0 && p.setting.Order == DMY:
	case stated&partMonth == 0:
		p.month = n
		return p.claim(partMonth)
	}
	p.day = n
	return p.claim(partDay)
}

// runTogether reads [yy]yymmdd if the date is incomplete, or else hhmm[ss][.f].
func (p *momentParser) runTogether(text string) (err error) {
	digits, fraction := cutRun(text, isDigit)
	if size := len(digits); fraction == "" && size >= 6 && !p.has(partDate) {
		p.year = smallNumber(digits[:size-4])
		p.month = smallNumber(digits[size-4 : size-2])
		p.day = smallNumber(digits[size-2:])
		p.shortYear = size == 6
		return p.claim(partDate)
	}
	if len(digits) != 4 && len(digits) != 6 {
		return errSyntax
	}
	if err = p.claim(partClock); err != nil {
		return err
	}
	p.clock = clockTime{
		hours:   int64(smallNumber(digits[:2])),
		minutes: int64(smallNumber(digits[2:4])),
		seconds: int64(smallNumber(digits[4:])),
	}
	p.clock.micros, err = parseMicros(fraction)
	if err == nil && !p.clock.isTimeOfDay() {
		return errFieldRange
	}
	return err
}

// julianDay reads a day number, with either a fraction or an offset.
func (p *momentParser) julianDay(text string) error {
	digits, rest := cutRun(text, isDigit)
	number := smallNumber(digits)
	switch {
	case digits == "":
		return errSyntax
	case number == math.MaxInt32:
		return errFieldRange
	}
	if err := p.setDate(Date(number + julianEpochDay)); err != nil || rest == "" {
		return err
	}
	if rest[0] == '-' {
		return p.offset(rest)
	}
	fraction, err := parseFraction(rest)
	if err != nil {
		return err
	}
	return p.setClock(int64(fraction * float64(Day)))
}

func (p *momentParser) setDate(date Date) error {
	var month time.Month
	p.year, month, p.day = date.time().Date()
	p.month = int(month)
	p.exactYear = true
	return p.claim(partDate)
}

func (p *momentParser) setClock(micros int64) error {
	p.clock = clockTime{hours: micros / Hour, micros: micros % Hour}
	return p.claim(partClock)
}
