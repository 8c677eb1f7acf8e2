package jsonpath

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/eddydb/eddy/sql/decimal"
	"github.com/eddydb/eddy/sql/jsondoc"
	"github.com/eddydb/eddy/sql/modules/typed"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/sql/types/datetime"
)

var methods = []string{"type", "size", "abs", "floor", "ceiling", "double", "keyvalue", "datetime"}

func stringItem(text string) item { return itemOf(string(jsondoc.AppendQuoted(nil, text))) }

func (e *evaluation) method(n *node, input item, emit sink) error {
	switch n.text {
	case "type":
		if input.momentType != nil {
			return emit(stringItem(input.momentType.SQLName))
		}
		return emit(stringItem(input.Kind().String()))
	case "size":
		if input.is(jsondoc.Array) {
			return emit(itemOf(strconv.Itoa(input.Len())))
		}
		if e.strict {
			return e.mismatch("22039", "jsonpath item method .size() can only be applied to an array")
		}
		return emit(itemOf("1"))
	case "keyvalue":
		return pairs(input, emit)
	}
	result, err := convert(n, input)
	if err != nil {
		return err
	}
	return emit(result)
}

func convert(n *node, input item) (item, error) {
	switch {
	case n.text == "datetime":
		return toMoment(n, input)
	case n.text == "double":
		return toDouble(input)
	case !input.is(jsondoc.Number):
		return item{}, failure("22036", "jsonpath item method .%s() can only be applied to a numeric value", n.text)
	case n.text == "floor":
		return numberItem(decimal.Round(numberOf(input.Text), 0, decimal.Floor)), nil
	case n.text == "ceiling":
		return numberItem(decimal.Round(numberOf(input.Text), 0, decimal.Ceiling)), nil
	}
	return itemOf(strings.TrimPrefix(input.Text, "-")), nil
}

func toDouble(input item) (item, error) {
	switch {
	case input.is(jsondoc.Number):
		if _, err := types.Float8.Parse(nil, input.Text); err != nil {
			return item{}, failure("22036", "numeric argument of jsonpath item method .double() is out of range for type double precision")
		}
		return input, nil
	case !input.is(jsondoc.String):
		return item{}, failure("22036", "jsonpath item method .double() can only be applied to a string or numeric value")
	}
	v, err := types.Float8.Parse(nil, input.Unquoted())
	if err != nil || math.IsInf(v.Float(), 0) || math.IsNaN(v.Float()) {
		const message = "string argument of jsonpath item method .double() is not a valid representation of a double precision number"
		return item{}, failure("22036", message)
	}
	return numberItem(numberOf(strconv.FormatFloat(v.Float(), 'g', 15, 64))), nil
}

// pairs identifies an object by where it starts in its document.
func pairs(object item, emit sink) error {
	if !object.is(jsondoc.Object) {
		return failure("2203C", "jsonpath item method .keyvalue() can only be applied to an object")
	}
	for name, member := range object.Members() {
		if err := emit(itemOf(fmt.Sprintf(`{"id": %d, "key": %s, "value": %s}`, object.Offset(), name.Text, member.Text))); err != nil {
			return err
		}
	}
	return nil
}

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
	return item{jsondoc.Of(string(t.AppendJSON(&env, nil, v))), v, t}, nil
}

var zoneFields = regexp.MustCompile(`(?i)tz[hm]`)

// inISO rewrites text that follows a template with the parts that this has.
func inISO(text, template string) (string, error) {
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
