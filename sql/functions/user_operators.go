package functions

import (
	"slices"
	"sync"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// OperatorScope says which users' operators a text can mean.
type OperatorScope struct {
	Catalog    *schema.Catalog
	Database   schema.ID
	SearchPath []string
	// Stored is set for stored text. It sees only the operators in Uses, in whatever schema they are now, so
	// that a newer one cannot change what an index or a view means.
	Stored bool
	Uses   []schema.ID
}

// overloads returns what an operator's name, which may lack a schema, can mean.
func (s OperatorScope) overloads(name schema.Name) (overloads Overloads) {
	if name.Schema == "" || name.Schema == schema.PGCatalog {
		overloads.Builtin = name.Name
	}
	add := func(o *schema.Operator) {
		overloads.Routines = append(overloads.Routines, WithInputs(o.Header, s.Catalog.CurrentTypes(o.Operands)))
	}
	if s.Stored {
		for _, id := range s.Uses {
			if o, ok := s.Catalog.Object(id).(*schema.Operator); ok && o.Name.Name == name.Name && name.Schema != schema.PGCatalog {
				add(o)
			}
		}
		return overloads
	}
	for _, namespace := range schema.OverloadSchemas(name, s.SearchPath) {
		if namespace == schema.PGCatalog {
			overloads.BuiltinAt = len(overloads.Routines)
			continue
		}
		for _, o := range s.Catalog.Operators(schema.Name{Database: s.Database, Schema: namespace, Name: name.Name}) {
			add(o)
		}
	}
	return overloads
}

// postgresOperators has the Signature of each operator of PostgreSQL's on Eddy's types. Eddy does without
// some, such as integer = bigint, by widening an operand.
var postgresOperators = sync.OnceValue(func() map[string]bool {
	signatures := map[string]bool{}
	OperatorFunctions(func(_, symbol string, operands []*types.Type) bool {
		signatures[Signature(symbol, operands)] = true
		return true
	})
	return signatures
})

// BuiltinOperator returns a reference to the built-in operator that takes exactly these operands, or the zero one.
func BuiltinOperator(symbol string, operands []schema.DeclaredType) schema.Ref {
	var args []*types.Type
	for _, operand := range operands {
		if operand.UserType() != 0 {
			return schema.Ref{}
		}
		args = append(args, operand.Type.Type)
	}
	if signature := Signature(symbol, args); postgresOperators()[signature] {
		return schema.Ref{Signature: signature}
	}
	return schema.Ref{}
}

// ChooseOperator returns the user's operator that a name means for the operands of a call, or nil,
// which leaves the call to ResolveOperator.
func (r *Registry) ChooseOperator(scope OperatorScope, name schema.Name, call Call) (*schema.Operator, error) {
	overloads := scope.overloads(name)
	if len(overloads.Routines) == 0 {
		return nil, nil
	}
	if overloads.Builtin != "" {
		later := slices.DeleteFunc(overloads.Routines[overloads.BuiltinAt:], func(o *schema.Routine) bool {
			return !BuiltinOperator(name.Name, o.Inputs()).IsZero()
		})
		overloads.Routines = overloads.Routines[:overloads.BuiltinAt+len(later)]
	}
	match, ambiguous := r.ChooseRoutine(r.withUnknownAlike(call, overloads), overloads)
	if ambiguous {
		return nil, errAmbiguousOperator(name.Name, call.Args)
	}
	if match == nil {
		return nil, nil
	}
	return scope.Catalog.Object(match.Routine.ID).(*schema.Operator), nil
}

// withUnknownAlike gives an unknown operand the other's domain, or else its type, if an operator takes exactly that on both sides.
func (r *Registry) withUnknownAlike(call Call, overloads Overloads) Call {
	unknown := slices.Index(call.Args, types.Unknown)
	if len(call.Args) != 2 || unknown < 0 {
		return call
	}
	for _, domain := range []schema.ID{call.Domains[1-unknown], 0} {
		alike := Call{Args: assumeAlike(call.Args), Domains: []schema.ID{domain, domain}}
		if slices.ContainsFunc(r.candidates(alike, overloads), func(c candidate) bool { return c.takesExactly(alike) }) {
			return alike
		}
	}
	return call
}

// DescribeOperation spells out the use of an operator in a message.
func DescribeOperation(symbol string, operands []*types.Type) string {
	if len(operands) == 1 {
		return symbol + " " + operands[0].SQLName
	}
	return operands[0].SQLName + " " + symbol + " " + operands[1].SQLName
}

func errAmbiguousOperator(symbol string, operands []*types.Type) error {
	return sqlerr.New(sqlerr.AmbiguousFunction, "operator is not unique: %s", DescribeOperation(symbol, operands)).
		WithHint("Could not choose a best candidate operator. You might need to add explicit type casts.")
}

// UndefinedOperator is the error for operands that no operator of a symbol takes.
func UndefinedOperator(symbol string, operands []*types.Type) error {
	hint := "No operator matches the given name and argument types. You might need to add explicit type casts."
	if len(operands) == 1 {
		hint = "No operator matches the given name and argument type. You might need to add an explicit type cast."
	}
	return sqlerr.New(sqlerr.UndefinedFunction, "operator does not exist: %s", DescribeOperation(symbol, operands)).WithHint("%s", hint)
}
