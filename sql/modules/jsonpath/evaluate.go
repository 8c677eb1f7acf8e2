package jsonpath

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/cockroachdb/apd/v3"

	"github.com/eddydb/eddy/sql/decimal"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/jsondoc"
	"github.com/eddydb/eddy/sql/modules/typed"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// item is a part of a document, or a date or time with its text.
type item struct {
	jsondoc.Value
	// moment is set, with its type, for the latter.
	moment     types.Value
	momentType *types.Type
}

func itemOf(text string) item { return item{Value: jsondoc.Of(text)} }

func (i item) is(kind jsondoc.Kind) bool { return i.momentType == nil && i.Kind() == kind }

func numberOf(text string) *apd.Decimal { return typed.Must(types.Numeric.Parse(nil, text)).Numeric() }

func numberItem(d *apd.Decimal) item { return itemOf(types.Numeric.Text(nil, types.NewNumeric(d))) }

// evaluation is one run of a path on a document.
//
// An error that its steps return is about the data: a predicate takes it for unknown, and a silent function for the end.
// Any other goes by sqlerr.Abort.
type evaluation struct {
	*functions.Context
	document, variables jsondoc.Value
	strict              bool
	// forgiving is set where a missing key or element is no error.
	forgiving bool
	// usesZone allows comparisons that depend on the time zone.
	usesZone bool
	// current is what @ means, and length is that of the array whose subscripts are being computed.
	current item
	length  int
	steps   int
}

// sink takes the results of a step.
type sink func(item) error

// errEnough ends a search that has found what it wants.
var errEnough = errors.New("enough has been found")

func failure(code sqlerr.Code, format string, args ...any) error {
	return sqlerr.New(code, format, args...)
}

// mismatch is the error, if any, for data that lack the structure which a step expects.
func (e *evaluation) mismatch(code sqlerr.Code, format string, args ...any) error {
	if e.forgiving {
		return nil
	}
	return failure(code, format, args...)
}

// chain gives an item to a step, and each of its results to the rest.
func (e *evaluation) chain(n *node, input item, emit sink) error {
	if n == nil {
		return emit(input)
	}
	e.steps++
	typed.Poll(e.Cancel, e.steps)
	rest := func(result item) error { return e.chain(n.next, result, emit) }
	if e.strict || !n.unwraps() || !input.is(jsondoc.Array) {
		return e.step(n, input, rest)
	}
	return eachChild(input, func(element item) error { return e.step(n, element, rest) })
}

// unwraps reports whether, in lax mode, the step applies to an array's elements.
func (n *node) unwraps() bool {
	return n.kind == key || n.kind == anyKey || n.kind == filter || n.kind == method && n.text != "type" && n.text != "size"
}

func eachChild(container item, visit sink) error {
	if container.is(jsondoc.Array) {
		for element := range container.Elements() {
			if err := visit(item{Value: element}); err != nil {
				return err
			}
		}
	} else if container.is(jsondoc.Object) {
		for _, member := range container.Members() {
			if err := visit(item{Value: member}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *evaluation) step(n *node, input item, emit sink) error {
	switch n.kind {
	case literal:
		return emit(itemOf(n.text))
	case root:
		return emit(item{Value: e.document})
	case current:
		return emit(e.current)
	case last:
		return emit(itemOf(strconv.Itoa(e.length - 1)))
	case variable:
		v := e.variables.Field(n.text, true)
		if !v.Exists() {
			typed.Fail(sqlerr.UndefinedObject, "could not find jsonpath variable \"%s\"", n.text)
		}
		return emit(item{Value: v})
	case arithmetic:
		return e.arithmetic(n, emit)
	case sign:
		return e.signed(n, emit)
	case descendants:
		defer func(was bool) { e.forgiving = was }(e.forgiving)
		e.forgiving = true
		return e.descend(n, input, 0, emit)
	case filter:
		if e.filter(n, input) {
			return emit(input)
		}
		return nil
	case method:
		return e.method(n, input, emit)
	case key, anyKey:
		return e.member(n, input, emit)
	case anyElement, subscripts:
		return e.element(n, input, emit)
	}
	return emit(itemOf([...]string{no: "false", unknown: "null", yes: "true"}[e.test(n)]))
}

func (e *evaluation) filter(n *node, input item) bool {
	defer func(outer item) { e.current = outer }(e.current)
	e.current = input
	return e.test(n.args[0]) == yes
}

func (e *evaluation) member(n *node, object item, emit sink) error {
	switch {
	case n.kind == anyKey && !object.is(jsondoc.Object):
		return e.mismatch("2203C", "jsonpath wildcard member accessor can only be applied to an object")
	case n.kind == anyKey:
		return eachChild(object, emit)
	case !object.is(jsondoc.Object):
		return e.mismatch("2203A", "jsonpath member accessor can only be applied to an object")
	}
	if v := object.Field(n.text, true); v.Exists() {
		return emit(item{Value: v})
	}
	return e.mismatch("2203A", "JSON object does not contain key \"%s\"", n.text)
}

func (e *evaluation) element(n *node, array item, emit sink) error {
	elements := []item{array}
	switch isArray := array.is(jsondoc.Array); {
	case !isArray && e.strict && n.kind == anyElement:
		return e.mismatch("22039", "jsonpath wildcard array accessor can only be applied to an array")
	case !isArray && e.strict:
		return e.mismatch("22039", "jsonpath array accessor can only be applied to an array")
	case !isArray && n.kind == anyElement:
		return emit(array)
	case n.kind == anyElement:
		return eachChild(array, emit)
	case isArray:
		elements = typed.Map(slices.Collect(array.Elements()), func(v jsondoc.Value) item { return item{Value: v} })
	}
	for pair := range slices.Chunk(n.args, 2) {
		from, err := e.subscript(pair[0], len(elements))
		to, errOfEnd := e.subscript(cmp.Or(pair[1], pair[0]), len(elements))
		err = cmp.Or(err, errOfEnd)
		if err == nil && (from < 0 || from > to || to >= len(elements)) {
			err = e.mismatch("22033", "jsonpath array subscript is out of bounds")
		}
		for i := max(from, 0); err == nil && i <= min(to, len(elements)-1); i++ {
			err = emit(elements[i])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (e *evaluation) subscript(n *node, length int) (int, error) {
	defer func(outer int) { e.length = outer }(e.length)
	e.length = length
	items, err := e.collect(n, false)
	if err != nil {
		return 0, err
	}
	if len(items) != 1 || !items[0].is(jsondoc.Number) {
		return 0, failure("22033", "jsonpath array subscript is not a single numeric value")
	}
	whole, _, _ := strings.Cut(items[0].Text, ".")
	index, err := strconv.ParseInt(whole, 10, 32)
	if err != nil {
		return 0, failure("22033", "jsonpath array subscript is out of integer range")
	}
	return int(index), nil
}

func (e *evaluation) descend(n *node, v item, level int, emit sink) error {
	isLeaf := level > 0 && !v.is(jsondoc.Array) && !v.is(jsondoc.Object)
	if level >= n.from || n.from == lastLevel && n.to == lastLevel && isLeaf {
		if err := emit(v); err != nil {
			return err
		}
	}
	if level >= n.to {
		return nil
	}
	return eachChild(v, func(child item) error { return e.descend(n, child, level+1, emit) })
}

// collect returns the results of a chain. With unwrap, an array gives way to its elements in lax mode.
func (e *evaluation) collect(n *node, unwrap bool) (items []item, err error) {
	add := func(result item) error {
		if len(items) == types.MaxArrayItems {
			sqlerr.Abort(types.ErrArrayTooLarge)
		}
		items = append(items, result)
		return nil
	}
	err = e.chain(n, e.current, func(result item) error {
		if unwrap && !e.strict && result.is(jsondoc.Array) {
			return eachChild(result, add)
		}
		return add(result)
	})
	return items, err
}

var operations = map[string]func(a, b *apd.Decimal) (*apd.Decimal, error){
	"+": decimal.Add, "-": decimal.Subtract, "*": decimal.Multiply, "/": decimal.Divide, "%": decimal.Modulo,
}

func (e *evaluation) arithmetic(n *node, emit sink) error {
	var operands [2][]item
	for i := range operands {
		var err error
		operands[i], err = e.collect(n.args[i], true)
		if err != nil {
			return err
		}
	}
	for i, side := range []string{"left", "right"} {
		if len(operands[i]) != 1 || !operands[i][0].is(jsondoc.Number) {
			return failure("22038", "%s operand of jsonpath operator %s is not a single numeric value", side, n.text)
		}
	}
	result, err := operations[n.text](numberOf(operands[0][0].Text), numberOf(operands[1][0].Text))
	if err != nil {
		return err
	}
	return emit(numberItem(result))
}

func (e *evaluation) signed(n *node, emit sink) error {
	operands, err := e.collect(n.args[0], true)
	for i := 0; err == nil && i < len(operands); i++ {
		switch operand := operands[i]; {
		case !operand.is(jsondoc.Number):
			err = failure("2203B", "operand of unary jsonpath operator %s is not a numeric value", n.text)
		case n.text == "-":
			err = emit(numberItem(decimal.Negate(numberOf(operand.Text))))
		default:
			err = emit(operand)
		}
	}
	return err
}
