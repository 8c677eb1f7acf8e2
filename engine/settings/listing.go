package settings

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/eddydb/eddy/sql/functions"
)

var (
	amount = regexp.MustCompile(`^(-?[0-9]+)([a-zA-Z]*)$`)
	// baseUnits has the unit in which pg_settings counts, by the end of a setting's name.
	baseUnits = map[*regexp.Regexp]string{regexp.MustCompile(`_timeout$`): "ms", regexp.MustCompile(`_mem$`): "kB"}
	// unitSizes are in the base unit of their kind.
	unitSizes = map[string]int64{
		"": 1, "ms": 1, "s": 1e3, "min": 60e3, "h": 3600e3, "d": 86400e3,
		"kB": 1, "MB": 1 << 10, "GB": 1 << 20, "TB": 1 << 30,
	}
	realNames = regexp.MustCompile(`_cost$`)
)

// Listing returns the built-in settings as pg_settings shows them, for a session that started with initial.
func (v *Values) Listing(initial *Values) (list []functions.Setting) {
	for name, value := range v.All() {
		_, boot, _ := Defaults().Get(name)
		s := functions.Setting{Name: name, Kind: "string", Value: value, Initial: boot, Reset: initial.Reset(name)}
		s.Fixed = definitions()[strings.ToLower(name)].apply == nil
		switch {
		case boot == "on" || boot == "off":
			s.Kind = "bool"
		case realNames.MatchString(name):
			s.Kind = "real"
		case amount.MatchString(boot):
			s.Kind = "integer"
			s.Value = inBaseUnit(s.Value)
			s.Initial = inBaseUnit(s.Initial)
			s.Reset = inBaseUnit(s.Reset)
		}
		for names, unit := range baseUnits {
			if names.MatchString(name) {
				s.Unit = unit
			}
		}
		list = append(list, s)
	}
	return list
}

func inBaseUnit(value string) string {
	parts := amount.FindStringSubmatch(value)
	if parts == nil {
		return value
	}
	count, _ := strconv.ParseInt(parts[1], 10, 64) // it has been checked
	return strconv.FormatInt(count*unitSizes[parts[2]], 10)
}
