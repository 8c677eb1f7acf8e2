package datetime

import (
	"strings"
	"time"
)

// numbered maps each spelling to the position of its group, counting from 1.
func numbered(groups ...string) map[string]int {
	numbers := map[string]int{}
	for i, group := range groups {
		for spelling := range strings.FieldsSeq(group) {
			numbers[spelling] = i + 1
		}
	}
	return numbers
}

var (
	monthNames = numbered("jan january", "feb february", "mar march", "apr april", "may", "jun june",
		"jul july", "aug august", "sep sept september", "oct october", "nov november", "dec december")
	weekdayNames = numbered("mon monday", "tue tues tuesday", "wed weds wednesday",
		"thu thur thurs thursday", "fri friday", "sat saturday", "sun sunday")
	relativeDays = map[string]Date{"yesterday": -1, "today": 0, "tomorrow": 1}
	constants    = map[string]Timestamp{
		"epoch":     Timestamp(unixEpochDay * Day),
		"infinity":  FutureTimestamp,
		"+infinity": FutureTimestamp,
		"-infinity": PastTimestamp,
	}
)

// isKeyword reports whether a word ends where a digit or plus sign follows it,
// as in t0405 or 1h30m. Any other word begins a zone name such as utc+3.
func isKeyword(word string) bool {
	switch word {
	case "t", "j", "jd", "julian", "y", "mm", "m", "d", "h", "s", "am", "pm", "ad", "bc", "at", "on", "dst", "allballs", "now":
		return true
	}
	_, relative := relativeDays[word]
	return relative || monthNames[word] != 0 || weekdayNames[word] != 0
}

func (p *momentParser) word(word string) error {
	if found, ok := abbreviations[word]; ok {
		p.abbreviation = word
		p.statedOffset = found.fixed != nil
		if found.daylight {
			return p.claim(partZone | partDaylight)
		}
		return p.claim(partZone)
	}
	if month, ok := monthNames[word]; ok {
		return p.monthName(month)
	}
	if _, ok := weekdayNames[word]; ok {
		return p.claim(partWeekday)
	}
	if days, ok := relativeDays[word]; ok {
		return p.setDate(FromTime(p.setting.Clock.Now()).reading(p.setting.Zone).Date() + days)
	}
	if constant, ok := constants[word]; ok {
		p.constant = constant
		p.seen |= partConstant
		return p.setDate(unixEpochDay) // so that no other date may be stated
	}
	switch word {
	case "at", "on":
		return nil
	case "am", "pm":
		p.pm = word == "pm"
		return p.claim(partMeridiem)
	case "ad", "bc":
		p.bc = word == "bc"
		return p.claim(partEra)
	case "dst":
		p.addDaylight = true
		return p.claim(partDaylight)
	case "allballs":
		p.zone = time.UTC
		return p.claim(partClock | partZone)
	case "now":
		return p.now()
	}
	zone, err := namedZone(word)
	if err != nil {
		return errSyntax
	}
	p.zone = zone
	return p.claim(partZone)
}

func (p *momentParser) monthName(month int) error {
	// In "8 January" the number was taken for the month.
	if p.seen&(partMonth|partDay) == partMonth && !p.namedMonth && p.month >= 1 && p.month <= 31 {
		p.day = p.month
		p.seen ^= partMonth | partDay
	}
	p.month = month
	p.namedMonth = true
	return p.claim(partMonth)
}

// now fixes the offset, since the local time alone may be ambiguous.
func (p *momentParser) now() error {
	now := FromTime(p.setting.Clock.Now())
	reading := now.reading(p.setting.Zone)
	p.zone = time.FixedZone("", int(int64(reading-now)/Second))
	if err := p.setDate(reading.Date()); err != nil {
		return err
	}
	if err := p.setClock(reading.clock()); err != nil {
		return err
	}
	return p.claim(partZone)
}
