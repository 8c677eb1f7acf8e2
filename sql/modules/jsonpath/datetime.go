package jsonpath

import (
	"regexp"
	"strings"
	"time"

	"github.com/eddydb/eddy/sql/jsondoc"
	"github.com/eddydb/eddy/sql/modules/typed"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/sql/types/datetime"
)

// isoMoment has the date, the time and the zone.
var isoMoment = regexp.MustCompile(`^(?:(\d+-\d\d?-\d\d?)(?:[ T]|$))?(?:(\d\d?:\d\d?:\d\d?(?:\.\d+)?) ?([-+]\d\d?(?::\d\d)?)?)?$`)

// The fields of a template that show which parts it has.
var dateField, timeField = regexp.MustCompile(`(?i)y|mm|mon|dd|j`), regexp.MustCompile(`(?i)hh|mi|ss|[ap]m`)

func momentType(hasDate, hasTime, hasZone bool) *types.Type {
	switch {
	case !hasTime:
		return types.Date
	case hasDate && hasZone:
		return types.TimestampTZ
	case hasDate:
		return types.Timestamp
	case hasZone:
		return types.TimeTZ
	}
	return types.Time
}

func toMoment(n *node, input item) (_ item, err error) {
	if !input.is(jsondoc.String) {
		return item{}, failure("22031", "jsonpath item method .datetime() can only be applied to a string")
	}
	text := input.Unquoted()
	if n.args != nil {
		text, err = inISO(text, jsondoc.Of(n.args[0].text).Unquoted())
		if err != nil {
			return item{}, err
		}
	}
	unrecognized := failure("22031", "datetime format is not recognized: \"%s\"", text)
	parts := isoMoment.FindStringSubmatch(text)
	if parts == nil {
		return item{}, unrecognized
	}
	t := momentType(parts[1] != "", parts[2] != "", parts[3] != "")
	env := types.NewEnv(time.UTC)
	v, err := t.Parse(&env, text)
	if err != nil {
		return item{}, unrecognized
	}
	if t == types.TimestampTZ { // which is written in its own zone
		local := typed.Must(types.Timestamp.Parse(&env, text))
		env.Zone = time.FixedZone("", int((local.Int()-v.Int())/1e6))
	}
	written := string(t.AppendJSON(&env, nil, v))
	if t == types.TimeTZ {
		written = wholeHours.ReplaceAllString(written, `$1:00"`)
	}
	return item{jsondoc.Of(written), v, t}, nil
}

var wholeHours = regexp.MustCompile(`([-+]\d\d)"$`)

var zoneFields = regexp.MustCompile(`(?i)tz[hm]`)

// inISO rewrites text that follows a template with the parts that this has.
func inISO(text, template string) (string, error) {
	if err := checkLayout(text, template); err != nil {
		return "", err
	}
	instant, err := datetime.ScanInstant(text, template, time.UTC)
	if err != nil {
		return "", err
	}
	var layout []string
	if dateField.MatchString(template) {
		layout = append(layout, "2006-01-02")
	}
	if timeField.MatchString(template) {
		layout = append(layout, "15:04:05.999999")
	}
	zone := time.UTC
	if offset := trailingOffset.FindString(text); zoneFields.MatchString(template) && offset != "" {
		local, err := datetime.ScanInstant("2000 "+offset, "YYYY TZH:TZM", time.UTC)
		if err != nil {
			return "", err
		}
		zone = time.FixedZone("", int(-local/1e6))
		layout = append(layout, "-07:00")
	}
	return instant.Time().In(zone).Format(strings.Join(layout, " ")), nil
}

var trailingOffset = regexp.MustCompile(`[-+]\d\d?(?::\d\d)?$`)

// templatePart matches quoted text, a separator, the fields that are words, or those that are numbers.
var templatePart = regexp.MustCompile(
	`^(?:"([^"]*)"|([-./,':; ])|` +
		`(?i:(month|mon|day|dy|rm|[ap]\.?m\.?|b\.?c\.?|a\.?d\.?)|` +
		`(tz[hm]|(?:(?:fm)?(?:i?y+|hh(?:12|24)?|ff\d|m[mis]|[su]s+|i?d+|[iw]?w|cc|[jq]))+)))`)

// checkLayout wants exactly the template's separators and fields, of which to_timestamp lets some be missing or extra.
func checkLayout(text, template string) error {
	for template != "" {
		part := templatePart.FindStringSubmatch(template)
		switch {
		case part == nil:
			return sqlerr.New(sqlerr.InvalidDatetimeFormat, "invalid datetime format separator: \"%c\"", []rune(template)[0])
		case text == "":
			return sqlerr.New(sqlerr.InvalidDatetimeFormat, "input string is too short for datetime format")
		case part[3] != "":
			text = text[len(wordField.FindString(text)):]
		case part[4] != "":
			text = text[len(numberField.FindString(text)):]
		case !strings.HasPrefix(text, part[1]+part[2]):
			return sqlerr.New(sqlerr.InvalidDatetimeFormat, "unmatched format character \"%s\"", part[1]+part[2])
		default:
			text = text[len(part[1]+part[2]):]
		}
		template = template[len(part[0]):]
	}
	if strings.TrimSpace(text) != "" {
		return sqlerr.New(sqlerr.InvalidDatetimeFormat, "trailing characters remain in input string after datetime format")
	}
	return nil
}

var wordField, numberField = regexp.MustCompile(`^ *(?:(?:\pL\.){2}|\pL+)`), regexp.MustCompile(`^ *[-+]?\d+`)
