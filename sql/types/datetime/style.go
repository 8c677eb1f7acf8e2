package datetime

import (
	"fmt"
	"slices"
	"strings"
)

// Styles holds the settings DateStyle and IntervalStyle. Its zero value is their defaults,
// under which every value is written as text that all styles read alike.
type Styles struct {
	Date     DateStyle     `json:"date,omitzero"`
	Interval IntervalStyle `json:"interval,omitzero"`
}

// DateStyle says how dates are written, and how one such as 01/02/03 is read.
type DateStyle struct {
	Format DateFormat
	Order  DateOrder
}

// DateFormat is a way to write dates and timestamps.
type DateFormat uint8

// The formats.
const (
	ISO      DateFormat = iota // 1997-12-17 07:37:16-08
	SQL                        // 12/17/1997 07:37:16 PST
	Postgres                   // Wed Dec 17 07:37:16 1997 PST
	German                     // 17.12.1997 07:37:16 PST
)

// DateOrder is the order of a date's month, day and year.
type DateOrder uint8

// The orders.
const (
	MDY DateOrder = iota
	DMY
	YMD
)

var (
	dateFormatNames = []string{"ISO", "SQL", "Postgres", "German"}
	dateOrderNames  = []string{"MDY", "DMY", "YMD"}
)

// String returns the style as SHOW does.
func (s DateStyle) String() string { return dateFormatNames[s.Format] + ", " + dateOrderNames[s.Order] }

// MarshalText stores the style's name.
func (s DateStyle) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads only what String writes.
func (s *DateStyle) UnmarshalText(text []byte) error {
	formatName, orderName, _ := strings.Cut(string(text), ", ")
	format := slices.Index(dateFormatNames, formatName)
	order := slices.Index(dateOrderNames, orderName)
	if format < 0 || order < 0 {
		return fmt.Errorf("unknown date style %q", text)
	}
	*s = DateStyle{Format: DateFormat(format), Order: DateOrder(order)}
	return nil
}

// IntervalStyle is a way to write intervals. StandardInterval also changes how they are read.
type IntervalStyle uint8

// The styles, in the order of IntervalStyleNames.
const (
	PostgresInterval IntervalStyle = iota // 3 days 04:05:06
	VerboseInterval                       // @ 3 days 4 hours 5 mins 6 secs
	StandardInterval                      // 3 4:05:06
	ISOInterval                           // P3DT4H5M6S
)

// IntervalStyleNames are the values of the setting.
var IntervalStyleNames = []string{"postgres", "postgres_verbose", "sql_standard", "iso_8601"}

// MarshalText stores the style's name.
func (s IntervalStyle) MarshalText() ([]byte, error) { return []byte(IntervalStyleNames[s]), nil }

// UnmarshalText finds the style again.
func (s *IntervalStyle) UnmarshalText(text []byte) error {
	style := slices.Index(IntervalStyleNames, string(text))
	if style < 0 {
		return fmt.Errorf("unknown interval style %q", text)
	}
	*s = IntervalStyle(style)
	return nil
}
