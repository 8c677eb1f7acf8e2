package cronspec

import (
	"slices"
	"strings"
	"time"
)

// lastDayItems stand, in the day of month, for the month's last day.
var lastDayItems = []string{"l", "$"}

// days is the two day fields. The cron library has neither the last day nor Vixie cron's rule for joining them.
type days struct {
	// ofMonth and ofWeek have a bit for each day.
	ofMonth, ofWeek uint64
	lastOfMonth     bool
	// either is set if a day need match only one field: when neither begins with a star.
	either bool
}

func isStar(field string) bool { return strings.HasPrefix(field, "*") || strings.HasPrefix(field, "?") }

func isLastDay(item string) bool { return slices.Contains(lastDayItems, item) }

func (d days) has(reading time.Time) bool {
	isLast := reading.AddDate(0, 0, 1).Day() == 1
	inMonth := d.ofMonth>>reading.Day()&1 != 0 || d.lastOfMonth && isLast
	inWeek := d.ofWeek>>reading.Weekday()&1 != 0
	if d.either {
		return inMonth || inWeek
	}
	return inMonth && inWeek
}
