package catalogs

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/eddydb/eddy/planner/indexing"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

const (
	// Functions and operators are numbered from here if they are in procedureRoster.
	firstProcedure, firstCast schema.ID = 6300, 10000
	internalLanguage          schema.ID = 12

	arraySubscripts, heapHandler = "array_subscript_handler", "heap_tableam_handler"
)

func procedureFunctions() []functions.Function {
	return []functions.Function{
		procedureDescriber("pg_get_function_arguments", procedure.arguments),
		procedureDescriber("pg_get_function_identity_arguments", procedure.arguments),
		procedureDescriber("pg_get_function_result", procedure.result),
	}
}

// procedure is an overload of a function or an operator.
type procedure struct {
	*functions.Function
	oid, namespace schema.ID
	name           string
	// support is set for one of supportRoutines.
	support bool
}

func (p procedure) isOperator() bool { return strings.ContainsAny(p.name[:1], "+-*/<>=~!@#%^&|`?") }

type procedureList struct {
	// list is in order of OID.
	list   []procedure
	byName map[string][]procedure
}

var procedures = sync.OnceValue(func() procedureList {
	all := procedureList{byName: map[string][]procedure{}}
	callable := functions.Builtin().All()
	list := slices.Concat(callable, supportRoutines())
	oids := assignOIDs(list)
	for i, f := range list {
		p := procedure{f, oids[i], catalogNamespace, f.Name, i >= len(callable)}
		if namespace, name, qualified := strings.Cut(f.Name, "."); qualified {
			p.namespace = systemNamespaces[namespace]
			p.name = name
		}
		all.list = append(all.list, p)
		all.byName[f.Name] = append(all.byName[f.Name], p)
	}
	slices.SortFunc(all.list, func(a, b procedure) int { return cmp.Compare(a.oid, b.oid) })
	return all
})

// supportRoutines are those that pg_type and pg_am name. Clients tell kinds of types apart by
// them. They cannot be called, and are listed without arguments or a result.
func supportRoutines() (list []*functions.Function) {
	names := []string{arraySubscripts, heapHandler, "domain_in", "domain_recv"}
	for _, method := range indexing.Methods {
		names = append(names, method.Handler)
	}
	for _, suffix := range routineSuffixes {
		names = append(names, "enum_"+suffix)
		for _, t := range builtinTypes() {
			names = append(names, t.RoutinePrefix+suffix)
		}
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		list = append(list, &functions.Function{Name: name, Result: types.Void})
	}
	return list
}

// procedureOID returns that of a support routine.
func procedureOID(name string) schema.ID { return procedures().byName[name][0].oid }

func procedureWith(oid int64) (procedure, bool) {
	list := procedures().list
	i, found := slices.BinarySearchFunc(list, oid, func(p procedure, oid int64) int { return cmp.Compare(int64(p.oid), oid) })
	if !found || list[i].isOperator() {
		return procedure{}, false
	}
	return list[i], true
}

func typeOIDs(list []*types.Type) []types.Value {
	oids := make([]types.Value, len(list))
	for i, t := range list {
		oids[i] = number(t.OID)
	}
	return oids
}

func (p procedure) resultType() *types.Type {
	if len(p.Columns) == 1 {
		return p.Columns[0].Type.Type
	}
	return cmp.Or(p.Result, types.AnyRecord)
}

func (p procedure) returnsSet() bool { return p.Generator != nil || p.Table != nil || p.Columns != nil }

func (version) addProcedures(out *rows) {
	out.common(cells{{"proowner", bootstrapRole}, {"prolang", number(internalLanguage)}})
	out.common(cells{{"procost", types.NewFloat(1)}, {"proparallel", number('u')}})
	for _, p := range procedures().list {
		if p.isOperator() {
			continue
		}
		kind := choose(p.Aggregate != nil || p.OrderedSet != nil, 'a', choose(p.Window != nil, 'w', 'f'))
		row := cells{
			{"oid", number(p.oid)}, {"proname", text(p.name)}, {"pronamespace", number(p.namespace)},
			{"prokind", number(kind)}, {"prosrc", text(p.name)},
			{"proisstrict", flag(!p.CalledOnNull)}, {"proretset", flag(p.returnsSet())}, {"provolatile", number("issv"[p.Volatility])},
			{"pronargs", number(len(p.Args))}, {"prorettype", number(p.resultType().OID)},
			{"proargtypes", types.NewVector(typeOIDs(p.Args))},
		}
		if p.Variadic {
			row = append(row, cells{{"provariadic", number(p.Args[len(p.Args)-1].OID)}}...)
		}
		out.add(row)
	}
}

func (version) addOperators(out *rows) {
	out.common(cells{{"oprnamespace", number(catalogNamespace)}, {"oprowner", bootstrapRole}})
	for _, p := range procedures().list {
		if !p.isOperator() {
			continue
		}
		operands := append([]types.Value{number(0)}, typeOIDs(p.Args)...)[len(p.Args)-1:]
		out.add(cells{
			{"oid", number(p.oid)}, {"oprname", text(p.name)}, {"oprkind", number(choose(len(p.Args) == 1, 'l', 'b'))},
			{"oprleft", operands[0]}, {"oprright", operands[1]}, {"oprresult", number(p.resultType().OID)},
			{"oprcanmerge", flag(p.Comparison == functions.Equal)}, {"oprcanhash", flag(p.Comparison == functions.Equal)},
		})
	}
}

func (version) addCasts(out *rows) {
	for i, cast := range functions.Builtin().Casts() {
		out.add(cells{
			{"oid", number(firstCast + schema.ID(i))}, {"castsource", number(cast.From.OID)}, {"casttarget", number(cast.To.OID)},
			{"castcontext", number("iae"[cast.Coercion])}, {"castmethod", number(choose(cast.Convert == nil, 'b', 'f'))},
		})
	}
}

func (version) addLanguages(out *rows) {
	out.add(cells{{"oid", number(internalLanguage)}, {"lanname", text("internal")}, {"lanowner", bootstrapRole}})
}

func procedureDescriber(name string, write func(procedure) string) functions.Function {
	return describer(name, types.Text, func(_ *functions.Context, args []types.Value) (types.Value, error) {
		p, found := procedureWith(args[0].Int())
		if !found {
			return types.Null, nil
		}
		return text(write(p)), nil
	}, types.OID)
}

func (p procedure) typeNames() []string {
	names := make([]string, len(p.Args))
	for i, t := range p.Args {
		names[i] = t.SQLName
	}
	return names
}

func (p procedure) arguments() string {
	names := p.typeNames()
	if p.Variadic {
		last := len(names) - 1
		names[last] = "VARIADIC " + names[last] + choose(p.Args[last].IsPlaceholder(), "", "[]")
	}
	return strings.Join(names, ", ")
}

func (p procedure) result() string {
	return choose(p.returnsSet(), "SETOF ", "") + p.resultType().SQLName
}

func overloadsOf(written string) ([]procedure, error) {
	parts, err := parser.SplitIdentifiers(written, '.')
	if len(parts) == 2 && parts[0] == schema.PGCatalog {
		parts = parts[1:]
	}
	return slices.DeleteFunc(slices.Clone(procedures().byName[strings.Join(parts, ".")]), procedure.isOperator), err
}

func undefinedFunction(written string) error {
	return sqlerr.New(sqlerr.UndefinedFunction, "function \"%s\" does not exist", written)
}

func procedureNamed(_ *functions.Context, written string) (int64, error) {
	switch overloads, err := overloadsOf(written); {
	case err != nil:
		return 0, err
	case len(overloads) == 0:
		return 0, undefinedFunction(written)
	case len(overloads) > 1:
		return 0, sqlerr.New(sqlerr.AmbiguousFunction, "more than one function named \"%s\"", written)
	default:
		return int64(overloads[0].oid), nil
	}
}

func procedureWithArguments(ctx *functions.Context, written string) (int64, error) {
	name, list, opened := strings.Cut(written, "(")
	list, closed := strings.CutSuffix(strings.TrimSpace(list), ")")
	if !opened || !closed {
		return 0, sqlerr.New(sqlerr.InvalidTextRepresentation, "expected a %s parenthesis", choose(opened, "right", "left"))
	}
	overloads, err := overloadsOf(name)
	if err != nil {
		return 0, err
	}
	if len(overloads) == 1 && overloads[0].support {
		return int64(overloads[0].oid), nil
	}
	var wanted []types.Value
	for argument := range strings.FieldsFuncSeq(strings.TrimSpace(list), func(r rune) bool { return r == ',' }) {
		oid, err := ctx.ObjectOID(types.RegType, argument)
		if err != nil {
			return 0, err
		}
		wanted = append(wanted, number(oid))
	}
	for _, p := range overloads {
		if slices.CompareFunc(typeOIDs(p.Args), wanted, types.OID.Order.Compare) == 0 {
			return int64(p.oid), nil
		}
	}
	return 0, undefinedFunction(written)
}

func (p procedure) written() string {
	return strings.TrimSuffix(p.Name, p.name) + parser.QuoteIdentifier(p.name)
}

func procedureName(_ *functions.Context, oid int64) string {
	p, found := procedureWith(oid)
	if !found {
		return ""
	}
	return choose(p.namespace == catalogNamespace && len(procedures().byName[p.Name]) > 1, schema.PGCatalog+".", "") + p.written()
}

func procedureSignature(_ *functions.Context, oid int64) string {
	p, found := procedureWith(oid)
	if !found {
		return ""
	}
	return p.written() + "(" + strings.Join(p.typeNames(), ",") + ")"
}
