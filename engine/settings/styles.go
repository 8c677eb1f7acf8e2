package settings

import (
	"slices"
	"strings"

	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/types/datetime"
)

const dateStyleSetting = "datestyle"

var (
	dateFormats = map[string]datetime.DateFormat{
		"iso": datetime.ISO, "sql": datetime.SQL, "postgres": datetime.Postgres, "postgresql": datetime.Postgres, "german": datetime.German,
	}
	dateOrders = map[string]datetime.DateOrder{
		"ymd": datetime.YMD,
		"dmy": datetime.DMY, "euro": datetime.DMY, "european": datetime.DMY,
		"mdy": datetime.MDY, "us": datetime.MDY, "noneuro": datetime.MDY, "noneuropean": datetime.MDY,
	}
)

// applyDateStyle takes a format, an order or both, and keeps the one that is not given.
// The word "default" is State's to act on, since only it knows how the session began.
func applyDateStyle(v *Values, name, value string) (string, error) {
	words, err := parser.SplitIdentifiers(value, ',')
	if err != nil {
		return "", errInvalid(name, value).WithDetail("List syntax is invalid.")
	}
	style := &v.Styles.Date
	var formatGiven, orderGiven, conflicts bool
	for _, word := range words {
		format, isFormat := dateFormats[strings.ToLower(word)]
		order, isOrder := dateOrders[strings.ToLower(word)]
		switch {
		case isFormat:
			conflicts = conflicts || formatGiven && format != style.Format
			style.Format = format
			formatGiven = true
			if format == datetime.German && !orderGiven {
				style.Order = datetime.DMY
			}
		case isOrder:
			conflicts = conflicts || orderGiven && order != style.Order
			style.Order = order
			orderGiven = true
		case !strings.EqualFold(word, "default"):
			return "", errInvalid(name, value).WithDetail("Unrecognized key word: \"%s\".", word)
		}
	}
	if conflicts {
		return "", errInvalid(name, value).WithDetail("Conflicting \"datestyle\" specifications.")
	}
	return style.String(), nil
}

// baseFor returns the values to which a change applies. In DateStyle, "default" stands for what RESET would give.
func (s *State) baseFor(key, value string) (*Values, error) {
	if key == dateStyleSetting && strings.Contains(strings.ToLower(value), "default") {
		return s.Current.With(key, s.initial.Reset(key))
	}
	return s.Current, nil
}

func applyIntervalStyle(v *Values, name, value string) (string, error) {
	style, err := choice(datetime.IntervalStyleNames...)(v, name, value)
	if err != nil {
		return "", err
	}
	v.Styles.Interval = datetime.IntervalStyle(slices.Index(datetime.IntervalStyleNames, style))
	return style, nil
}
