package datetime

import (
	"math"
	"slices"
	"time"

	"github.com/eddydb/eddy/sql/sqlerr"
)

// Clock is a time of day in microseconds, from 00:00 up to and including 24:00.
type Clock int64

// ZonedClock is a Clock with an offset from UTC. It is packed so that it sorts as
// PostgreSQL's does: by the time in UTC, and then from east to west.
type ZonedClock int64

const zoneBits = 18

// In returns c in the zone that is east microseconds ahead of UTC.
func (c Clock) In(east int64) ZonedClock {
	return ZonedClock((int64(c)-east)<<zoneBits | (1<<(zoneBits-1) - east/Second))
}

// Parts undoes In.
func (z ZonedClock) Parts() (c Clock, east int64) {
	east = (1<<(zoneBits-1) - int64(z)&(1<<zoneBits-1)) * Second
	return Clock(int64(z)>>zoneBits + east), east
}

// Moved returns the same moment of the day as a clock in another zone shows it.
func (z ZonedClock) Moved(east int64) (ZonedClock, error) {
	c, from := z.Parts()
	return c.Add(east - from).checkedIn(east)
}

// ErrDisplacement refuses a zone that is too far from UTC.
var ErrDisplacement = sqlerr.New(sqlerr.InvalidTimeZoneDisplacement, "time zone displacement out of range")

func (c Clock) checkedIn(east int64) (ZonedClock, error) {
	if magnitude(east) >= uint64(Second)<<(zoneBits-1) {
		return 0, ErrDisplacement
	}
	return c.In(east), nil
}

// ClockOf checks a clock and an offset that come from outside.
func ClockOf(micros, east int64) (ZonedClock, error) {
	if micros < 0 || micros > Day {
		return 0, sqlerr.New(sqlerr.DatetimeFieldOverflow, "time out of range")
	}
	return Clock(micros).checkedIn(east)
}

// Add goes round the clock.
func (c Clock) Add(micros int64) Clock { return Clock(floorMod(int64(c)+micros%Day, Day)) }

// Round keeps that many digits after the seconds.
func (c Clock) Round(precision int) Clock { return Clock(new(checked).round(int64(c), precision)) }

// Clock returns the time of day in zone at the finite instant t.
func (t Timestamp) Clock(zone *time.Location) ZonedClock {
	return Clock(t.reading(zone).clock()).In(t.offset(zone))
}

// On returns the instant at which a clock reads z on a date.
func (z ZonedClock) On(d Date) (Timestamp, error) {
	if !d.Finite() {
		return d.Midnight(time.UTC)
	}
	c, east := z.Parts()
	return instantOf(int64(d), int64(c), time.FixedZone("", int(east/Second)))
}

// Append writes c as hh:mm:ss[.f].
func (c Clock) Append(dst []byte) []byte { return appendClock(dst, int64(c)) }

// Append writes z as hh:mm:ss[.f]+hh[:mm].
func (z ZonedClock) Append(dst []byte) []byte {
	c, east := z.Parts()
	return appendOffset(c.Append(dst), east, false)
}

// MakeClock returns a time of day.
func MakeClock(hour, minute int, second float64) (Clock, error) {
	t, err := Date(0).At(hour, minute, second, time.UTC)
	return Clock(t), err
}

// MakeInterval sums its parts, which are years, months, weeks, days, hours and minutes.
func MakeInterval(parts [6]int64, seconds float64) (Interval, error) {
	micros := math.RoundToEven(seconds * 1e6)
	if !fitsInt64(micros) {
		return Interval{}, errIntervalRange
	}
	var c checked
	return c.interval(parts[0]*monthsPerYear+parts[1], parts[2]*7+parts[3], c.add(c.add(parts[4]*Hour, parts[5]*Minute), int64(micros)))
}

// ParseClock reads a time of day. A date may come with it, and decides a zone's offset.
// Unless it is zoned, the result's offset means nothing.
func ParseClock(text string, zoned bool, setting Setting) (ZonedClock, error) {
	typeName := "time"
	if zoned {
		typeName += " with time zone"
	}
	var buffer [maxTokens]token
	tokens, err := appendTokens(buffer[:0], text)
	p := momentParser{setting: setting, zone: setting.Zone}
	isClock := func(t token) bool { return t.shape == shapeClock }
	dated := len(tokens) > 0 && (tokens[0].text == "now" || tokens[0].shape == shapeCompound && slices.ContainsFunc(tokens, isClock))
	if err == nil && !dated { // any day will do until the zone is known
		err = p.setDate(0)
	}
	for err == nil && len(tokens) > 0 {
		tokens, err = p.consume(tokens)
	}
	var m moment
	if err == nil {
		m, err = p.finish()
	}
	if err == nil && (m.isConstant || !p.has(partClock)) {
		err = errSyntax
	}
	if err != nil {
		return 0, inputError(err, typeName, text)
	}
	if _, end := Timestamp(0).Time().In(m.zone).ZoneBounds(); !dated && !end.IsZero() {
		if p.has(partZone) && p.abbreviation == "" { // its offset depends on the date
			return 0, inputError(errSyntax, typeName, text)
		}
		if zoned {
			m.day = int64(FromTime(setting.Clock.Now()).reading(m.zone).Date())
		}
	}
	instant, err := m.instant(text)
	if err != nil {
		return 0, err
	}
	return Clock(m.clock).checkedIn(m.day*Day + m.clock - int64(instant))
}

// Extract returns the named field of a time, whose offset is one of them if it is zoned.
func (z ZonedClock) Extract(name string, zoned bool) (Field, error) {
	c, east := z.Parts()
	switch u := unitNamed(name); {
	case u != 0 && u < unitDay:
		return clockField(int64(c), u), nil
	case u == unitEpoch:
		return Field{Part: int64(c) - east, Per: Second}, nil
	case u.isZone() && zoned:
		return Timestamp(0).Extract(name, time.FixedZone("", int(east/Second)))
	case zoned:
		return Field{}, unitError(name, u != 0, "time with time zone")
	default:
		return Field{}, unitError(name, u != 0, "time without time zone")
	}
}
