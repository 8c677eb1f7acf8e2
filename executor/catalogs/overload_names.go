package catalogs

import (
	"slices"
	"strings"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// overloads is a kind of object of which several may share a name. Each kind has two reg* types: one that is written as
// the bare name, and one with the types of the inputs.
type overloads[T schema.Object] struct {
	kind string
	// inSchema returns users' objects of a name.
	inSchema func(*schema.Catalog, schema.Name) []T
}

var (
	routineNames  = overloads[*schema.Routine]{"function", (*schema.Catalog).Routines}
	operatorNames = overloads[*schema.Operator]{"operator", (*schema.Catalog).Operators}
)

func (o overloads[T]) areOperators() bool { return o.kind == "operator" }

func (o overloads[T]) addTypes(r *functions.Registry, bare, withInputs *types.Type) {
	r.AddNames(bare, functions.Names{OID: o.oidOfName, Name: o.name})
	r.AddNames(withInputs, functions.Names{OID: o.oidOfSignature, Name: o.signature})
}

// find returns the objects that a name, which may lack a schema, can mean. One hides those with
// the same inputs in later schemas.
func (o overloads[T]) find(ctx *functions.Context, name schema.Name) (found []T) {
	for _, namespace := range schema.OverloadSchemas(name, ctx.SearchPath) {
		full := schema.Name{Database: ctx.Database, Schema: namespace, Name: name.Name}
		candidates := o.inSchema(ctx.Catalog, full)
		for _, object := range builtinsNamed(ctx.Catalog, full) {
			if builtin, ok := object.(T); ok {
				candidates = append(candidates, builtin)
			}
		}
		earlier := found
		for _, candidate := range candidates {
			if indexWithInputs(earlier, inputOIDs(candidate)) < 0 {
				found = append(found, candidate)
			}
		}
	}
	return found
}

func indexWithInputs[T schema.Object](list []T, inputs []schema.ID) int {
	return slices.IndexFunc(list, func(object T) bool { return slices.Equal(inputOIDs(object), inputs) })
}

// findWritten is find for a name as it is written in SQL.
func (o overloads[T]) findWritten(ctx *functions.Context, written string) ([]T, error) {
	parts, err := parser.SplitIdentifiers(written, '.')
	if err != nil || len(parts) == 0 {
		return nil, sqlerr.New(sqlerr.InvalidName, "invalid name syntax")
	}
	if len(parts) > 3 {
		return nil, sqlerr.New(sqlerr.SyntaxError, "improper qualified name (too many dotted names): %s", strings.Join(parts, "."))
	}
	if len(parts) == 3 && parts[0] != ctx.Catalog.Object(ctx.Database).Head().Name.Name {
		return nil, sqlerr.New(sqlerr.FeatureNotSupported, "cross-database references are not implemented: %s", strings.Join(parts, "."))
	}
	name := schema.Name{Name: parts[len(parts)-1]}
	if len(parts) > 1 {
		name.Schema = parts[len(parts)-2]
	}
	return o.find(ctx, name), ctx.CheckSchema(name.Schema)
}

func (o overloads[T]) undefined(written string) error {
	if o.areOperators() {
		return sqlerr.New(sqlerr.UndefinedFunction, "operator does not exist: %s", written)
	}
	return sqlerr.New(sqlerr.UndefinedFunction, "function \"%s\" does not exist", written)
}

func (o overloads[T]) oidOfName(ctx *functions.Context, written string) (int64, error) {
	found, err := o.findWritten(ctx, written)
	switch {
	case err != nil:
		return 0, err
	case len(found) == 0:
		return 0, o.undefined(written)
	case len(found) > 1:
		name := choose(o.areOperators(), written, `"`+written+`"`)
		return 0, sqlerr.New(sqlerr.AmbiguousFunction, "more than one %s named %s", o.kind, name)
	}
	return int64(found[0].Head().ID), nil
}

func (o overloads[T]) oidOfSignature(ctx *functions.Context, written string) (int64, error) {
	name, arguments, err := splitSignature(written)
	if err != nil {
		return 0, err
	}
	found, err := o.findWritten(ctx, name)
	if err != nil {
		return 0, err
	}
	if len(found) == 1 && found[0].Head().ID == procedureOID(found[0].Head().Name.Name) { // whose arguments are not listed
		return int64(found[0].Head().ID), nil
	}
	inputs, err := o.readInputs(ctx, arguments)
	if err != nil {
		return 0, err
	}
	i := indexWithInputs(found, inputs)
	if i < 0 {
		return 0, o.undefined(written)
	}
	return int64(found[i].Head().ID), nil
}

func (o overloads[T]) readInputs(ctx *functions.Context, arguments []string) (inputs []schema.ID, _ error) {
	switch {
	case !o.areOperators():
	case len(arguments) == 1:
		return nil, sqlerr.New(sqlerr.UndefinedParameter, "missing argument").
			WithHint("Use NONE to denote the missing argument of a unary operator.")
	case len(arguments) != 2:
		return nil, sqlerr.New(sqlerr.TooManyArguments, "too many arguments").WithHint("Provide two argument types for operator.")
	case strings.EqualFold(arguments[0], "none"):
		arguments = arguments[1:]
	}
	for _, argument := range arguments {
		oid, err := ctx.ObjectOID(types.RegType, argument)
		if err != nil {
			return nil, err
		}
		inputs = append(inputs, schema.ID(oid))
	}
	return inputs, nil
}

// splitSignature reads name(type, ...).
func splitSignature(written string) (name string, arguments []string, _ error) {
	open := -1
	quoted := false
	for i := 0; i < len(written) && open < 0; i++ {
		quoted = quoted != (written[i] == '"')
		if written[i] == '(' && !quoted {
			open = i
		}
	}
	list, closed := strings.CutSuffix(strings.TrimSpace(written[open+1:]), ")")
	if open < 0 || !closed {
		return "", nil, sqlerr.New(sqlerr.InvalidTextRepresentation, "expected a %s parenthesis", choose(open < 0, "left", "right"))
	}
	arguments = splitOutside(list)
	if len(arguments) > functions.MaxArguments {
		return "", nil, sqlerr.New(sqlerr.TooManyArguments, "too many arguments")
	}
	if slices.Contains(arguments, "") {
		return "", nil, sqlerr.New(sqlerr.InvalidTextRepresentation, "expected a type name")
	}
	return written[:open], arguments, nil
}

// splitOutside cuts a list at the commas that are outside quotes and brackets, and trims its items.
func splitOutside(list string) (items []string) {
	if strings.TrimSpace(list) == "" {
		return nil
	}
	start, depth, quoted := 0, 0, false
	for i, c := range list {
		switch {
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '(':
			depth++
		case c == ')':
			depth--
		case c == ',' && depth == 0:
			items = append(items, strings.TrimSpace(list[start:i]))
			start = i + 1
		}
	}
	return append(items, strings.TrimSpace(list[start:]))
}

// withOID returns an object, whether the search path finds it, and whether it finds no other of that name.
func (o overloads[T]) withOID(ctx *functions.Context, oid int64) (object schema.Object, visible, alone bool) {
	object = objectWithOID[schema.Object](ctx, oid)
	if _, ok := object.(T); !ok {
		return nil, false, false
	}
	found := o.find(ctx, schema.Name{Name: object.Head().Name.Name})
	visible = slices.ContainsFunc(found, func(other T) bool { return other.Head().ID == object.Head().ID })
	return object, visible, len(found) == 1
}

func (o overloads[T]) isVisible(ctx *functions.Context, args []types.Value) (types.Value, error) {
	object, visible, _ := o.withOID(ctx, args[0].Int())
	return choose(object == nil, types.Null, flag(visible)), nil
}

func (o overloads[T]) write(name schema.Name, bare bool) string {
	written := choose(o.areOperators(), name.Name, parser.QuoteIdentifier(name.Name))
	return choose(bare, "", parser.QuoteIdentifier(name.Schema)+".") + written
}

func (o overloads[T]) name(ctx *functions.Context, oid int64) string {
	object, visible, alone := o.withOID(ctx, oid)
	if object == nil {
		return ""
	}
	return o.write(object.Head().Name, visible && alone)
}

func (o overloads[T]) signature(ctx *functions.Context, oid int64) string {
	object, visible, _ := o.withOID(ctx, oid)
	if object == nil {
		return ""
	}
	inputs := inputOIDs(object)
	isPrefix := o.areOperators() && len(inputs) == 1
	return o.write(object.Head().Name, visible) + "(" + choose(isPrefix, "NONE,", "") + typeNames(ctx, inputs, ",") + ")"
}
