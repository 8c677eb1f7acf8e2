package datetime

import (
	"cmp"
	"time"
)

// ScanInstant reads a text by a to_timestamp template, in zone unless it gives an offset.
func ScanInstant(text, template string, zone *time.Location) (Timestamp, error) {
	s, m, err := scanMoment(text, template)
	if err != nil {
		return 0, err
	}
	m.zone = zone
	if s.fields["sign"] != 0 || s.fields["TZM"] != 0 {
		hours, minutes := s.fields["TZH"], s.fields["TZM"]
		if hours < 0 || hours > 15 || minutes < 0 || minutes > 59 {
			return 0, inputError(errOffsetRange, "", text)
		}
		m.zone = time.FixedZone("", int(cmp.Or(s.fields["sign"], 1)*(hours*60+minutes)*60))
	}
	t, err := m.instant(text)
	if err != nil {
		return 0, err
	}
	return t.Round(s.precision)
}

// ScanDate reads a text by a to_date template.
func ScanDate(text, template string) (Date, error) {
	_, m, err := scanMoment(text, template)
	if err != nil {
		return 0, err
	}
	return dateOfDay(m.day)
}

func scanMoment(text, template string) (s *scanner, m moment, err error) {
	s, err = scanTemplate(text, template)
	if err != nil {
		return nil, m, err
	}
	m.clock, err = s.clock()
	if err == nil {
		m.day, err = s.day()
	}
	return s, m, inputError(err, "timestamp", text)
}

func (s *scanner) clock() (int64, error) {
	f := s.fields
	hour := cmp.Or(f["HH"], f["SSSS"]/3600)
	minute := cmp.Or(f["MI"], f["SSSS"]/60%60)
	second := cmp.Or(f["SS"], f["SSSS"]%60)
	if s.twelveHours {
		if hour < 1 || hour > 12 {
			return 0, errTemplate("hour \"%d\" is invalid for the 12-hour clock", hour).
				WithHint("Use the 24-hour clock, or give an hour between 1 and 12.")
		}
		hour = hour%12 + 12*f["PM"]
	}
	micros := f["MS"]*Millisecond + f["US"]
	if min(hour, minute, second, micros) < 0 || hour > 23 || minute > 59 || second > 59 || micros >= Second {
		return 0, errFieldRange
	}
	return hour*Hour + minute*Minute + second*Second + micros, nil
}

// year returns the astronomical year, in which 0 is 1 BC and also stands for none.
func (s *scanner) year() int64 {
	year, century := s.fields["Y"], s.fields["CC"]
	if century != 0 && (year == 0 || s.yearDigits <= 2) {
		within := int64(1)
		if year != 0 {
			within = cmp.Or(year%100, 100)
		}
		year = (max(century, -century)-1)*100 + within
		if century < 0 {
			year = -year
		}
	}
	if s.fields["BC"] != 0 {
		year = -year
	}
	if year < 0 {
		return year + 1
	}
	return year
}

func (s *scanner) day() (int64, error) {
	f, year := s.fields, int(s.year())
	if f["J"] != 0 {
		return f["J"] + julianEpochDay, nil
	}
	if f["DDD"] != 0 && f["Y"] == 0 && f["CC"] == 0 {
		return 0, errTemplate("cannot calculate day of year without year information")
	}
	if s.calendar == "ISO" && (f["WW"] != 0 || f["DDD"] != 0) {
		fourth := Date(dayOf(year, time.January, 4))
		monday := int64(fourth) - fourth.isoWeekday() + 1
		if f["WW"] == 0 {
			return monday + f["DDD"] - 1, nil
		}
		return monday + (f["WW"]-1)*7 + (cmp.Or(f["D"], 2)+5)%7, nil
	}
	month := cmp.Or(f["MM"], 1)
	day := cmp.Or(f["DD"], 1)
	dayOfYear := f["DDD"]
	if f["W"] != 0 {
		day = (f["W"]-1)*7 + 1
	}
	if f["WW"] != 0 {
		dayOfYear = (f["WW"]-1)*7 + 1
	}
	if dayOfYear != 0 && (month == 1 || day == 1) {
		date := Date(dayOf(year, time.January, int(dayOfYear))).time()
		if date.Year() != year {
			return 0, errFieldRange
		}
		if month == 1 {
			month = int64(date.Month())
		}
		if day == 1 {
			day = int64(date.Day())
		}
	}
	if month < 1 || month > monthsPerYear || day < 1 || day > int64(daysIn(year, time.Month(month))) {
		return 0, errFieldRange
	}
	return dayOf(year, time.Month(month), int(day)), nil
}
