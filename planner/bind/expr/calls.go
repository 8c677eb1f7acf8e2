package expr

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/bind/collate"
	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// CallBinder binds calls of scalar, aggregate and set-returning functions.
type CallBinder struct {
	*Binder
	// NewTrial returns a binder whose work does not show in the statement's plan.
	NewTrial func(build.Request) *Binder
	// open has the functions whose bodies are being inlined, and inlined counts all those within the outermost.
	open    []*schema.Routine
	inlined int
}

func (b *CallBinder) call(s *scope.Scope, node *pg.FuncCall) (*plan.Expr, error) {
	e, err := b.Resolve(s, node)
	if err != nil {
		return nil, err
	}
	return b.place(s, node, e)
}

// place returns what stands for a call in its block, with the call's collation and domain.
func (b *CallBinder) place(s *scope.Scope, node *pg.FuncCall, e *plan.Expr) (_ *plan.Expr, err error) {
	populates := e.Op == plan.Call && strings.Contains(e.Function.Name, "_populate_record")
	collation, domain := plan.CollationOf(e), e.Domain
	if node.Over == nil && !s.HasGroupingSets {
		e, err = b.inlineScalar(e)
		if err != nil {
			return nil, err
		}
	}
	e, err = b.addToBlock(s, node, e)
	if err != nil {
		return nil, err
	}
	if !populates {
		e.Domain = domain
		return collate.With(e, collation), nil
	}
	return b.domains.Check(e, 0)
}

// addToBlock hands a call that is not a scalar's to its block.
func (b *CallBinder) addToBlock(s *scope.Scope, node *pg.FuncCall, e *plan.Expr) (*plan.Expr, error) {
	switch {
	case node.Over != nil:
		return b.Windows.windowCall(s, node, e)
	case e.Op == plan.Call && e.Function.Table != nil:
		return b.setReturning(s, build.Call(e.Function.AsGenerator(), e.Args...))
	case e.Type == types.AnyRecord && (e.Op != plan.Call || e.Function.Stored == nil):
		return nil, sqlerr.New(sqlerr.FeatureNotSupported, "could not determine row type for result of %s", e.Function.Name).
			WithHint("Provide a non-null record argument, or call the function in the FROM clause using a column definition list.")
	case e.Op == plan.Call && (e.Function.Aggregate != nil || e.Function.OrderedSet != nil):
		return b.aggregate(s, node, e)
	case e.Op == plan.Call && e.Function.Generator != nil:
		return b.setReturning(s, e)
	}
	return e, nil
}

// Resolve binds a call without regard to where it stands.
func (b *CallBinder) Resolve(s *scope.Scope, node *pg.FuncCall) (*plan.Expr, error) {
	if takesSequence(node) && !b.mayBeStored(node) {
		return b.sequenceCall(s, node)
	}
	written, err := b.arguments(s, node, false)
	if err != nil {
		return nil, err
	}
	if e, err := b.storedFunction(node, written); e != nil || err != nil {
		return e, err
	}
	if takesSequence(node) {
		return b.sequenceCall(s, node)
	}
	return b.builtinFunction(node, written)
}

// builtinNamed returns where to look for a function, and its name there. That has the schema if it is a system one other than pg_catalog.
func (b *CallBinder) builtinNamed(parts []string) (*functions.Registry, string) {
	last := len(parts) - 1
	name := schema.Name{Schema: strings.Join(parts[:last], "."), Name: parts[last]}
	if registry := b.FunctionsIn(name); registry != nil {
		return registry, name.Name
	}
	return b.Functions, schema.Unaliased(name.Schema) + "." + name.Name
}

func (b *CallBinder) builtinFunction(node *pg.FuncCall, written arguments) (*plan.Expr, error) {
	registry, name := b.builtinNamed(syntax.Words(node.Funcname))
	args, err := b.inBuiltinOrder(node, name, written)
	if err != nil {
		return nil, err
	}
	resolve := registry.Resolve
	if node.FuncVariadic {
		resolve = registry.ResolveVariadic
	}
	function, err := resolve(name, build.TypesOf(args))
	if err != nil {
		if field := b.callAsField(node, args); field != nil {
			return field, nil
		}
		if sqlerr.Is(err, sqlerr.UndefinedFunction) && registry.Overloads(name) == nil {
			return nil, functions.UndefinedCall(b.describeCall(syntax.Words(node.Funcname), written))
		}
		return nil, err
	}
	if err = checkCallSyntax(node, function); err == nil && node.AggWithinGroup {
		err = b.fitOrderedSet(node, function, args)
	}
	if err != nil {
		return nil, err
	}
	return b.overloads.Apply(function, args)
}

func (b *CallBinder) setReturning(s *scope.Scope, e *plan.Expr) (*plan.Expr, error) {
	if s.Block == nil || s.NoSets != "" {
		return nil, sqlerr.New(sqlerr.FeatureNotSupported, "set-returning functions are not allowed in %s", cmp.Or(s.NoSets, s.Clause))
	}
	sets := &s.Block.Sets
	hasEffects := e.Function.Stored != nil && e.Function.Volatility == functions.Volatile
	if i := slices.IndexFunc(sets.Calls, func(earlier *plan.Expr) bool { return b.SameExpr(earlier, e) }); i >= 0 && !hasEffects {
		ref := plan.NewExpr(plan.ColumnRef, e.Type)
		ref.Column = sets.Columns[i]
		return ref, nil
	}
	ref := b.NewColumn(e.Type, types.NoModifier)
	sets.Calls = append(sets.Calls, e)
	sets.Columns = append(sets.Columns, ref.Column)
	return ref, nil
}

// keywordFunctions are the functions behind the keywords that take no brackets.
var keywordFunctions = map[pg.SQLValueFunctionOp]string{
	pg.SQLValueFunctionOp_SVFOP_CURRENT_DATE:        "current_date",
	pg.SQLValueFunctionOp_SVFOP_CURRENT_TIMESTAMP:   "now",
	pg.SQLValueFunctionOp_SVFOP_CURRENT_TIMESTAMP_N: "now",
	pg.SQLValueFunctionOp_SVFOP_LOCALTIMESTAMP:      "localtimestamp",
	pg.SQLValueFunctionOp_SVFOP_LOCALTIMESTAMP_N:    "localtimestamp",
	pg.SQLValueFunctionOp_SVFOP_CURRENT_TIME:        "current_time",
	pg.SQLValueFunctionOp_SVFOP_CURRENT_TIME_N:      "current_time",
	pg.SQLValueFunctionOp_SVFOP_LOCALTIME:           "localtime",
	pg.SQLValueFunctionOp_SVFOP_LOCALTIME_N:         "localtime",
	pg.SQLValueFunctionOp_SVFOP_CURRENT_ROLE:        "current_user",
	pg.SQLValueFunctionOp_SVFOP_CURRENT_USER:        "current_user",
	pg.SQLValueFunctionOp_SVFOP_USER:                "current_user",
	pg.SQLValueFunctionOp_SVFOP_SESSION_USER:        "session_user",
	pg.SQLValueFunctionOp_SVFOP_CURRENT_CATALOG:     "current_database",
	pg.SQLValueFunctionOp_SVFOP_CURRENT_SCHEMA:      "current_schema",
}

// keywordOf returns the keyword, in lower case.
func keywordOf(node *pg.SQLValueFunction) string {
	return strings.ToLower(strings.TrimSuffix(strings.TrimPrefix(node.Op.String(), "SVFOP_"), "_N"))
}

func (b *CallBinder) keywordFunction(node *pg.SQLValueFunction) (*plan.Expr, error) {
	name, ok := keywordFunctions[node.Op]
	if !ok {
		return nil, sqlerr.Unsupported("%s", strings.ToUpper(keywordOf(node)))
	}
	function, err := b.Functions.Resolve(name, nil)
	if err != nil {
		return nil, err
	}
	e, err := b.overloads.Apply(function, nil)
	if err != nil || node.Typmod < 0 {
		return e, err
	}
	precision, err := e.Type.Modifiers.Pack([]int32{node.Typmod})
	if err != nil {
		return nil, err
	}
	return b.coerce.Cast(e, e.Type, precision, functions.Explicit)
}
