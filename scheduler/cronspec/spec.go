package cronspec

import "time"

// searchYears is the longest wait for any day: that for a leap day on a given weekday, around 2100.
const searchYears = 40

// Spec is a cron expression in a time zone. It is immutable.
type Spec struct {
	// minutes, hours and months have a bit for each value.
	minutes, hours, months uint64
	days                   days
	// followsClock is set if a reading fires each time that the clock shows it.
	followsClock bool
	zone         *time.Location
}

// Next returns, in UTC, the first firing strictly later than after.
func (s *Spec) Next(after time.Time) time.Time {
	next := s.nextFirstPass(after)
	if !s.followsClock {
		return next
	}
	start, end := after.In(s.zone).ZoneBounds()
	for _, transition := range []time.Time{start, end} {
		if again, ok := s.nextSecondPass(after, transition); ok && again.Before(next) {
			next = again
		}
	}
	return next
}

func (s *Spec) nextFirstPass(after time.Time) time.Time {
	for reading := readingAt(after.In(s.zone)); ; {
		reading = s.nextReading(reading)
		if instant := firstReached(reading, s.zone); instant.After(after) {
			return instant.UTC()
		}
	}
}

// nextSecondPass returns the next firing among the readings that a transition, which may be zero, repeats.
func (s *Spec) nextSecondPass(after, transition time.Time) (time.Time, bool) {
	if transition.IsZero() {
		return time.Time{}, false
	}
	justBefore := transition.Add(-time.Second)
	offset := offsetAt(transition)
	repeatEnds := transition.Add(offsetAt(justBefore) - offset)
	if after.Before(justBefore) {
		after = justBefore
	}
	instant := s.nextReading(after.UTC().Add(offset)).Add(-offset)
	return instant, instant.Before(repeatEnds)
}

// nextReading returns the next match, or zero if there is never one. Wall-clock readings
// are held as times in UTC, where there is no daylight saving.
func (s *Spec) nextReading(after time.Time) time.Time {
	const day = 24 * time.Hour
	limit := after.AddDate(searchYears+1, 0, 0)
	for t := after.Truncate(time.Minute).Add(time.Minute); t.Before(limit); {
		switch {
		case s.months>>t.Month()&1 == 0 || !s.days.has(t):
			t = t.Truncate(day).Add(day)
		case s.hours>>t.Hour()&1 == 0:
			t = t.Truncate(time.Hour).Add(time.Hour)
		case s.minutes>>t.Minute()&1 == 0:
			t = t.Add(time.Minute)
		default:
			return t
		}
	}
	return time.Time{}
}

func readingAt(local time.Time) time.Time { return local.UTC().Add(offsetAt(local)) }

func offsetAt(local time.Time) time.Duration {
	_, seconds := local.Zone()
	return time.Duration(seconds) * time.Second
}

// firstReached returns the first instant at which zone's clock shows reading
// or later.
func firstReached(reading time.Time, zone *time.Location) time.Time {
	// Near a transition, time.Date may pick the offset of either side.
	guess := time.Date(reading.Year(), reading.Month(), reading.Day(), reading.Hour(), reading.Minute(), 0, 0, zone)
	start, end := guess.ZoneBounds()
	switch shown := readingAt(guess); {
	case shown.Before(reading):
		return end
	case shown.After(reading):
		return start
	case !start.IsZero():
		if earlier := reading.Add(-offsetAt(start.Add(-time.Second))); earlier.Before(start) {
			return earlier
		}
	}
	return guess
}
