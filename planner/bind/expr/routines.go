package expr

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// chooseRoutine returns the stored routine that a call means, or nil if it means none.
func (b *CallBinder) chooseRoutine(name []string, args arguments) (*functions.Match, error) {
	if args.match != nil {
		return args.match, nil
	}
	if !b.names.SearchesNames() {
		return b.names.StoredCall(name, args.Call)
	}
	overloads, err := b.names.Overloads(name)
	if err != nil || len(overloads.Routines) == 0 {
		return nil, err
	}
	match, ambiguous := b.Functions.ChooseRoutine(args.Call, overloads)
	if !ambiguous {
		return match, nil
	}
	kind := "function"
	if args.WithOutputs {
		kind = "procedure"
	}
	return nil, sqlerr.New(sqlerr.AmbiguousFunction, "%s %s is not unique", kind, b.describeCall(name, args)).
		WithHint("Could not choose a best candidate %s. You might need to add explicit type casts.", kind)
}

// mayBeStored reports whether a stored routine can have the name in a call.
func (b *CallBinder) mayBeStored(node *pg.FuncCall) bool {
	if !b.names.SearchesNames() {
		name := syntax.Words(node.Funcname)
		return name[0] == schema.Internal || b.names.BindsCalls(name)
	}
	overloads, _ := b.names.Overloads(syntax.Words(node.Funcname)) // whose error leaves none
	return overloads.Routines != nil
}

// describeCall spells out a call in a message.
func (b *CallBinder) describeCall(name []string, args arguments) string {
	labels := make([]string, len(args.exprs))
	for i, e := range args.exprs {
		labels[i] = b.names.TypeLabel(schema.Declare(e.Type, e.Domain))
		if args.Names != nil && args.Names[i] != "" {
			labels[i] = args.Names[i] + " => " + labels[i]
		}
	}
	return strings.Join(name, ".") + "(" + strings.Join(labels, ", ") + ")"
}

// storedFunction binds a call of a stored function, or returns nil if the call means none.
func (b *CallBinder) storedFunction(node *pg.FuncCall, args arguments) (*plan.Expr, error) {
	name := syntax.Words(node.Funcname)
	match, err := b.chooseRoutine(name, args)
	if match == nil {
		return nil, err
	}
	if match.Routine.Kind == schema.Procedure {
		return nil, sqlerr.New(sqlerr.WrongObjectType, "%s is a procedure", b.describeCall(name, args)).
			WithHint("To call a procedure, use CALL.")
	}
	return b.applyRoutine(node, match, args)
}

func (b *CallBinder) applyRoutine(node *pg.FuncCall, match *functions.Match, args arguments) (*plan.Expr, error) {
	e, err := b.overloads.ApplyRoutine(match, args.exprs)
	if err != nil {
		return nil, err
	}
	b.names.Mentions.AddCall(match.Routine, node.Funcname, args.Call)
	b.notes.Call(node.Funcname, match, e.Function.Stored)
	return e, checkCallSyntax(node, e.Function)
}

// ProcedureCall is the call in a CALL statement.
type ProcedureCall struct {
	// Call has the procedure in Function.Stored, and an argument for each input. Its type is a record of the outputs, or void.
	Call *plan.Expr
	// Outputs has what was written for each output, without its name, or nil where a default took its place.
	Outputs []*pg.Node
}

// Procedure binds the call in a CALL statement.
func (b *CallBinder) Procedure(s *scope.Scope, node *pg.FuncCall) (_ ProcedureCall, err error) {
	defer func() { err = syntax.Placed(err, node.Location) }()
	args, err := b.arguments(s.In(scope.CallClause), node, true)
	if err != nil {
		return ProcedureCall{}, err
	}
	name := syntax.Words(node.Funcname)
	match, err := b.chooseRoutine(name, args)
	if err != nil {
		return ProcedureCall{}, err
	}
	if match == nil || match.Routine.Kind != schema.Procedure {
		return ProcedureCall{}, b.errNoProcedure(node, args, match != nil)
	}
	var call ProcedureCall
	call.Call, err = b.applyRoutine(node, match, args)
	if err != nil {
		return call, err
	}
	for position, parameter := range match.Routine.Parameters {
		if !parameter.Mode.IsOutput() {
			continue
		}
		var written *pg.Node
		if i := slices.Index(match.Parameters, position); i >= 0 {
			written = withoutName(node.Args[i])
		}
		call.Outputs = append(call.Outputs, written)
	}
	return call, nil
}

func (b *CallBinder) errNoProcedure(node *pg.FuncCall, args arguments, isFunction bool) error {
	described := b.describeCall(syntax.Words(node.Funcname), args)
	if name, builtin := syntax.BuiltinName(node.Funcname); builtin && !isFunction {
		_, err := b.Functions.Resolve(name, args.Args)
		isFunction = err == nil
	}
	if isFunction {
		return sqlerr.New(sqlerr.WrongObjectType, "%s is not a procedure", described).WithHint("To call a function, use SELECT.")
	}
	return sqlerr.New(sqlerr.UndefinedFunction, "procedure %s does not exist", described).
		WithHint("No procedure matches the given name and argument types. You might need to add explicit type casts.")
}
