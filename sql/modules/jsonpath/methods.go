package jsonpath

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/eddydb/eddy/sql/decimal"
	"github.com/eddydb/eddy/sql/jsondoc"
	"github.com/eddydb/eddy/sql/types"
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
