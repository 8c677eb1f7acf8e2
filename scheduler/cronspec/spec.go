// Package cronspec gives the times at which a cron expression fires.
//
// The expression is matched against a zone's wall clock, and each matching
// reading fires at the first instant that the clock reaches it. So a time that
// daylight saving skips fires just after the gap, and a repeated one fires only
// the first time round.
package cronspec

import (
	"time"

	"github.com/robfig/cron/v3"
)

// searchYears is how far the cron library looks before it gives up.
const searchYears = 5

// Spec is a cron expression in a time zone. It is immutable.
type Spec struct {
	// readings works on wall-clock readings, which are held as times in UTC so
	// that the library never meets daylight saving.
	readings cron.Schedule
	zone     *time.Location
}

// Next returns, in UTC, the first firing strictly later than after.
func (s *Spec) Next(after time.Time) time.Time {
	for reading := readingAt(after.In(s.zone)); ; {
		reading = s.nextReading(reading)
		if instant := firstReached(reading, s.zone); instant.After(after) {
			return instant.UTC()
		}
	}
}

func (s *Spec) nextReading(after time.Time) time.Time {
	if next := s.readings.Next(after); !next.IsZero() {
		return next
	}
	// Leap days are eight years apart around 2100, and no gap is longer.
	return s.readings.Next(after.AddDate(searchYears, 0, 0))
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
