package datetime

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/eddydb/eddy/sql/sqlerr"
)

// display is a timestamp or an interval, taken apart for a template.
type display struct {
	year, month, day, dayOfYear, clock int64
	// date, east and zone are not an interval's.
	isInterval bool
	date       Date
	east       int64
	zone       string
}

// Format fills in a to_char template with the finite instant t in zone, or the reading t
// if zone is nil.
func (t Timestamp) Format(template string, zone *time.Location) (string, error) {
	reading := t.reading(cmp.Or(zone, time.UTC))
	date := reading.Date()
	d := display{
		year: int64(date.time().Year()), month: date.field(unitMonth), day: date.field(unitDay), dayOfYear: date.field(unitDayOfYear),
		clock: reading.clock(), date: date, east: int64(reading - t),
	}
	if zone != nil {
		d.zone = t.abbreviation(zone)
	}
	return d.format(template)
}

// Format fills in a to_char template with the parts of i.
func (i Interval) Format(template string) (string, error) {
	d := display{
		year: int64(i.Months / monthsPerYear), month: int64(i.Months % monthsPerYear), day: int64(i.Days),
		clock: i.Micros, isInterval: true,
	}
	d.dayOfYear = int64(i.Months)*daysPerMonth + d.day
	d.date = Date(dayOf(int(d.year), time.Month(d.month), int(d.day)))
	return d.format(template)
}

func (d *display) format(template string) (string, error) {
	var text strings.Builder
	for _, e := range parseTemplate(template) {
		if e.keyword == "" {
			text.WriteString(e.written)
		} else if digits, isNumber := d.digits(e); isNumber {
			text.WriteString(digits)
			if e.ordinal != "" {
				text.WriteString(OrdinalSuffix(digits, e.ordinal))
			}
		} else if word, ok := d.word(e); ok {
			text.WriteString(word)
		} else {
			return "", sqlerr.New(sqlerr.InvalidDatetimeFormat, "invalid format specification for an interval value").
				WithHint("Intervals are not tied to specific calendar dates.")
		}
	}
	return text.String(), nil
}

// eraYear returns a year as it is written before AD or BC.
func (d *display) eraYear(year int64) int64 {
	if year > 0 || d.isInterval {
		return year
	}
	return 1 - year
}

// digits returns the text of a keyword that stands for a number.
func (d *display) digits(e element) (string, bool) {
	year := d.eraYear(d.year)
	switch e.keyword {
	case "Y,YYY":
		return fmt.Sprintf("%d,%03d", year/1000, year%1000), true
	case "MS", "US", "FF1", "FF2", "FF3", "FF4", "FF5", "FF6":
		places := fractionPlaces(e.keyword)
		return fmt.Sprintf("%0*d", places, d.clock%Second/int64(math.Pow10(MaxPrecision-places))), true
	case "Q":
		if d.month == 0 {
			return "", false
		}
	}
	n, width := d.number(e.keyword)
	if width == 0 {
		return "", false
	}
	if e.fill {
		width = 0
	} else if d.widensForSign(e.keyword, n) {
		width++
	}
	return fmt.Sprintf("%0*d", width, n), true
}

// widensForSign reports whether a keyword with the value n is given room for a minus sign.
func (d *display) widensForSign(keyword string, n int64) bool {
	switch keyword {
	case "YYYY", "YYY", "YY", "IYYY", "IYY", "IY":
		return d.isInterval && d.year < 0
	case "DD", "DDD", "WW", "Y", "I":
		return false
	}
	return n < 0
}

func fractionPlaces(keyword string) int {
	if keyword[0] == 'F' {
		return int(keyword[2] - '0')
	}
	return map[string]int{"MS": 3, "US": 6}[keyword]
}

// number returns a keyword's value and its width, which is 0 if it has no value.
func (d *display) number(keyword string) (n int64, width int) {
	isoYear, isoWeek := d.date.time().ISOWeek()
	switch keyword {
	case "YYYY", "YYY", "YY", "Y", "IYYY", "IYY", "IY", "I":
		n = d.eraYear(d.year)
		if keyword[0] == 'I' {
			n = d.eraYear(int64(isoYear))
		}
		if len(keyword) < 4 {
			n %= int64(math.Pow10(len(keyword)))
		}
		return n, len(keyword)
	case "CC":
		if d.isInterval {
			return d.year / 100, 2
		}
		return d.date.field(unitCentury), 2
	case "Q":
		return (d.month-1)/3 + 1, 1
	case "MM":
		return d.month, 2
	case "WW":
		return (d.dayOfYear-1)/7 + 1, 2
	case "W":
		return (d.day-1)/7 + 1, 1
	case "IW":
		return int64(isoWeek), 2
	case "DDD":
		return d.dayOfYear, 3
	case "IDDD":
		return int64(isoWeek-1)*7 + d.date.isoWeekday(), 3
	case "DD":
		return d.day, 2
	case "J":
		return d.date.field(unitJulian), 1
	case "HH24":
		return d.clock / Hour, 2
	case "HH", "HH12":
		return cmp.Or(d.clock/Hour%12, 12), 2
	case "MI":
		return d.clock % Hour / Minute, 2
	case "SS":
		return d.clock % Minute / Second, 2
	case "SSSS", "SSSSS":
		return d.clock / Second, 1
	}
	if !d.isInterval && keyword == "D" {
		return d.date.field(unitWeekday) + 1, 1
	}
	if !d.isInterval && keyword == "ID" {
		return d.date.isoWeekday(), 1
	}
	return 0, 0
}

// word returns the text of any other keyword, or false if an interval has none.
func (d *display) word(e element) (string, bool) {
	padded := func(word string, width int) (string, bool) {
		if e.fill {
			width = 0
		}
		return fmt.Sprintf("%-*s", width, inCaseOf(e.written, word)), true
	}
	either := func(second bool, words ...string) (string, bool) {
		if second {
			words = words[1:]
		}
		if len(e.keyword) == 2 {
			return padded(strings.ReplaceAll(words[0], ".", ""), 0)
		}
		return padded(words[0], 0)
	}
	switch e.keyword {
	case "FX", "Q":
		return "", true
	case "AM", "PM", "A.M.", "P.M.":
		return either(d.clock%Day >= Day/2, "A.M.", "P.M.")
	case "RM":
		switch {
		case d.month < 0: // counts back from December
			return padded(romanMonths[monthsPerYear+d.month], 4)
		case d.month > 0:
			return padded(romanMonths[d.month-1], 4)
		case d.year > 0:
			return padded("XII", 4)
		case d.year < 0:
			return padded("I", 4)
		}
		return "", true
	}
	if d.isInterval {
		return "", false
	}
	month, weekday := time.Month(d.month).String(), d.date.time().Weekday().String()
	switch e.keyword {
	case "MONTH":
		return padded(month, 9)
	case "MON":
		return padded(month[:3], 0)
	case "DAY":
		return padded(weekday, 9)
	case "DY":
		return padded(weekday[:3], 0)
	case "TZ":
		return padded(d.zone, 0)
	case "TZH":
		return string(appendOffset(nil, d.east, true)[:3]), true
	case "TZM":
		return string(appendPadded(nil, d.east%Hour/Minute, 2)), true
	case "OF":
		offset := string(appendOffset(nil, d.east/Minute*Minute, false))
		if e.fill && offset[1] == '0' {
			offset = offset[:1] + offset[2:]
		}
		return offset, true
	}
	return either(d.year <= 0, "A.D.", "B.C.")
}
