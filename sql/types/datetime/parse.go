package datetime

import (
	"strings"
	"time"

	"github.com/eddydb/eddy/sql/sqlerr"
)

// Setting is what input text can refer to. The clock is read only if the text
// mentions the present.
type Setting struct {
	Zone  *time.Location
	Order DateOrder
	Clock interface{ Now() time.Time }
}

// ParseDate reads a date, ignoring any time and zone.
func ParseDate(text string, setting Setting) (Date, error) {
	m, err := parseMoment(text, "date", setting)
	switch {
	case err != nil:
		return 0, err
	case m.isConstant:
		return m.constant.Date(), nil
	}
	date, err := dateOfDay(m.day)
	if err != nil {
		return 0, sqlerr.New(sqlerr.DatetimeFieldOverflow, `date out of range: "%s"`, text)
	}
	return date, nil
}

// ParseReading reads a timestamp without time zone, ignoring any zone.
func ParseReading(text string, setting Setting) (Timestamp, error) {
	m, err := parseMoment(text, "timestamp", setting)
	if err != nil {
		return 0, err
	}
	m.zone = time.UTC
	return m.instant(text)
}

// ParseInstant reads a timestamp with time zone.
func ParseInstant(text string, setting Setting) (Timestamp, error) {
	m, err := parseMoment(text, "timestamp with time zone", setting)
	if err != nil {
		return 0, err
	}
	return m.instant(text)
}

// moment is what a text says: a constant such as infinity, or a local time.
type moment struct {
	isConstant bool
	constant   Timestamp
	day, clock int64
	zone       *time.Location
}

func (m moment) instant(text string) (Timestamp, error) {
	if m.isConstant {
		return m.constant, nil
	}
	t, err := instantOf(m.day, m.clock, m.zone)
	if err != nil {
		return 0, sqlerr.New(sqlerr.DatetimeFieldOverflow, `timestamp out of range: "%s"`, text)
	}
	return t, nil
}

// parts is a set of the things that a text may state, each at most once.
type parts uint16

const (
	partYear parts = 1 << iota
	partMonth
	partDay
	partClock
	partZone
	partDaylight
	partMeridiem
	partEra
	partWeekday
	partConstant

	partDate = partYear | partMonth | partDay
)

// momentParser gives each token a meaning from its shape and from the parts
// that are still missing.
type momentParser struct {
	setting Setting
	seen    parts

	year, month, day int
	shortYear        bool // written with two digits at most
	exactYear        bool // computed, so no era applies
	namedMonth       bool
	ordinalDay       bool // day counts from the start of the year
	clock            clockTime

	pm, bc       bool
	constant     Timestamp
	zone         *time.Location
	abbreviation string
	statedOffset bool // the zone is a fixed offset, which "dst" may follow
	addDaylight  bool
}

func parseMoment(text, typeName string, setting Setting) (moment, error) {
	var buffer [maxTokens]token
	tokens, err := appendTokens(buffer[:0], text)
	p := momentParser{setting: setting, zone: setting.Zone}
	for err == nil && len(tokens) > 0 {
		tokens, err = p.consume(tokens)
	}
	var m moment
	if err == nil {
		m, err = p.finish()
	}
	if err != nil {
		return moment{}, inputError(err, typeName, text)
	}
	return m, nil
}

func (p *momentParser) has(all parts) bool { return p.seen&all == all }

func (p *momentParser) claim(stated parts) error {
	if p.seen&stated != 0 {
		return errSyntax
	}
	p.seen |= stated
	return nil
}

// consume reads one token, or a label with the token that it labels.
func (p *momentParser) consume(tokens []token) ([]token, error) {
	first, rest := tokens[0], tokens[1:]
	switch first.shape {
	case shapeNumber:
		return rest, p.number(first.text)
	case shapeClock:
		return rest, p.clockTime(first.text)
	case shapeSigned:
		return rest, p.offset(first.text)
	case shapeCompound:
		return rest, p.compound(first.text)
	}
	switch first.text {
	case "t":
		if !p.has(partDate) || len(rest) == 0 || !isDigit(rest[0].text[0]) {
			return nil, errSyntax
		}
		return rest, nil
	case "j", "jd", "julian":
		if len(rest) == 0 {
			return nil, errSyntax
		}
		return rest[1:], p.julianDay(rest[0].text)
	}
	return rest, p.word(first.text)
}

func (p *momentParser) clockTime(text string) (err error) {
	p.clock, err = parseClock(text, false)
	if err != nil {
		return err
	}
	if !p.clock.isTimeOfDay() {
		return errFieldRange
	}
	return p.claim(partClock)
}

func (p *momentParser) offset(text string) (err error) {
	p.zone, err = parseOffset(text)
	if err != nil {
		return err
	}
	p.statedOffset = true
	return p.claim(partZone)
}

// compound reads a date or, once there is one, a zone name or a time such as 040506-08.
func (p *momentParser) compound(text string) (err error) {
	if !p.has(partMonth | partDay) {
		return p.date(text)
	}
	if isLetter(text[0]) {
		p.zone, err = namedZone(text)
		if err != nil {
			return err
		}
		return p.claim(partZone)
	}
	minus := strings.IndexByte(text, '-')
	if minus < 0 || p.has(partClock) {
		return errSyntax
	}
	if err := p.offset(text[minus:]); err != nil {
		return err
	}
	return p.runTogether(text[:minus])
}

func (p *momentParser) finish() (moment, error) {
	day, err := p.resolveDay()
	if err != nil {
		return moment{}, err
	}
	if p.has(partMeridiem) {
		if p.clock.hours > 12 {
			return moment{}, errFieldRange
		}
		p.clock.hours %= 12
		if p.pm {
			p.clock.hours += 12
		}
	}
	switch {
	case p.seen&^partZone == partConstant|partDate:
		return moment{isConstant: true, constant: p.constant}, nil
	case !p.has(partDate), p.has(partConstant), p.addDaylight && !p.statedOffset:
		return moment{}, errSyntax
	case p.abbreviation != "":
		p.zone, err = LookupZoneIn(p.abbreviation, p.year)
		if err != nil {
			return moment{}, err
		}
	}
	if p.addDaylight {
		p.zone = time.FixedZone("", int((Timestamp(0).offset(p.zone)+Hour)/Second))
	}
	return moment{day: day, clock: p.clock.total(), zone: p.zone}, nil
}

// resolveDay checks whichever parts of a date were stated. The day is
// meaningful if all were.
func (p *momentParser) resolveDay() (int64, error) {
	if p.has(partYear) && !p.exactYear {
		switch {
		case p.shortYear && !p.bc:
			p.year = 1970 + (p.year+30)%100
		case p.year == 0:
			return 0, errFieldRange
		case p.bc:
			p.year = 1 - p.year
		}
	}
	switch {
	case p.ordinalDay:
	case p.has(partMonth) && (p.month < 1 || p.month > 12), p.has(partDay) && (p.day < 1 || p.day > 31):
		return 0, errFieldOrder
	case p.has(partDate) && p.day > 28 && p.day > daysIn(p.year, time.Month(p.month)):
		return 0, errFieldRange
	}
	return dayOf(p.year, time.Month(p.month), p.day), nil
}
