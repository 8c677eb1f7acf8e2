package catalogs

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/eddydb/eddy/planner/indexing"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

const (
	// Functions and operators are numbered from here if they are in procedureRoster.
	firstProcedure, firstCast schema.ID = 6300, 10000

	arraySubscripts, heapHandler = "array_subscript_handler", "heap_tableam_handler"
)

// builtinSet has the built-in functions and operators in the form of users' ones, so that the same code describes both.
type builtinSet struct {
	// list is in order of OID.
	list        []schema.Object
	byOID       map[schema.ID]schema.Object
	byName      map[schema.Name][]schema.Object
	bySignature map[string]schema.ID
	// members has those of each extension, which are in neither list nor byName.
	members     map[string][]schema.Object
	extensionOf map[schema.ID]string
	// support has the OIDs of supportRoutines, by name.
	support map[string]schema.ID
}

var builtins = sync.OnceValue(func() *builtinSet {
	set := &builtinSet{
		byOID:       map[schema.ID]schema.Object{},
		byName:      map[schema.Name][]schema.Object{},
		bySignature: map[string]schema.ID{},
		members:     map[string][]schema.Object{},
		extensionOf: map[schema.ID]string{},
		support:     map[string]schema.ID{},
	}
	callable := functions.Builtin().All()
	list := slices.Concat(callable, supportRoutines())
	for i, oid := range assignOIDs(list) {
		set.add(list[i], oid)
		if i >= len(callable) {
			set.support[list[i].Name] = oid
		}
	}
	set.list = schema.SortedByID(set.list)
	functions.OperatorFunctions(set.linkOperator)
	return set
})

func (s *builtinSet) add(f *functions.Function, oid schema.ID) {
	header := schema.Header{ID: oid, Name: schema.Name{Schema: schema.PGCatalog, Name: f.Name}}
	if namespace, name, qualified := strings.Cut(f.Name, "."); qualified {
		header.Name = schema.Name{Schema: namespace, Name: name}
	}
	var object schema.Object
	if strings.ContainsAny(f.Name[:1], "+-*/<>=~!@#%^&|`?") {
		object = builtinOperator(header, f)
	} else {
		object = builtinRoutine(header, f)
	}
	s.byOID[oid] = object
	if f.Extension != "" {
		s.members[f.Extension] = append(s.members[f.Extension], object)
		s.extensionOf[oid] = f.Extension
		return
	}
	s.list = append(s.list, object)
	s.byName[header.Name] = append(s.byName[header.Name], object)
	s.bySignature[f.Signature()] = oid
}

// linkOperator gives an operator the function behind it.
func (s *builtinSet) linkOperator(name, symbol string, operands []*types.Type) bool {
	signature := func(name string) string { return (&functions.Function{Name: name, Args: operands}).Signature() }
	if operator, ok := s.byOID[s.bySignature[signature(symbol)]].(*schema.Operator); ok {
		operator.Function.Signature = signature(name)
	}
	return true
}

func declared(t *types.Type) schema.DeclaredType {
	return schema.DeclaredType{Type: types.Ref{Type: t}}
}

func builtinOperator(header schema.Header, f *functions.Function) *schema.Operator {
	isEquality := f.Comparison == functions.Equal
	operator := &schema.Operator{Header: header, Result: declared(f.Result), Hashes: isEquality, Merges: isEquality}
	for _, t := range f.Args {
		operator.Operands = append(operator.Operands, declared(t))
	}
	return operator
}

func builtinRoutine(header schema.Header, f *functions.Function) *schema.Routine {
	r := f.AsRoutine()
	r.Header = header
	r.Body = header.Name.Name
	return r
}

var routineSuffixes = []string{"in", "out", "recv", "send"}

// supportRoutines are those that other catalogs name. Clients tell kinds of types apart by
// them. They cannot be called, and are listed without arguments or a result.
func supportRoutines() (list []*functions.Function) {
	names := []string{arraySubscripts, heapHandler, "domain_in", "domain_recv", aggregateSource}
	names = slices.Concat(names, schema.RestrictionEstimators, schema.JoinEstimators)
	for _, language := range languages {
		names = append(names, language.handlers()...)
	}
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

// procedureOID returns that of a support routine, or 0 for no name.
func procedureOID(name string) schema.ID { return builtins().support[name] }

// referredOID returns that of a function or an operator, or 0 for none.
func referredOID(ref schema.Ref) types.Value {
	return number(cmp.Or(ref.ID, builtins().bySignature[ref.Signature]))
}

// objectWithOID returns the routine or the operator that a database sees under an OID, or nil.
func objectWithOID[T schema.Object](ctx *functions.Context, oid int64) T {
	object := builtinWithOID(ctx, schema.ID(oid))
	if object == nil {
		object = visibleObject(ctx, schema.ID(oid))
	}
	found, _ := object.(T)
	return found
}

// eachBuiltin turns the filler of users' routines or operators into that of the built-in ones.
func eachBuiltin[T schema.Object](add func(version, *rows, T)) func(version, *rows) {
	return func(v version, out *rows) {
		for _, object := range builtins().list {
			only(add)(v, out, object)
		}
	}
}
