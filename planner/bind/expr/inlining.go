package expr

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/bind/lookup"
	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/grammar"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

// The body of a simple SQL function takes the place of its call, so that indexes and live queries see what it does.
// It is first bound on trial, in a plan of its own. If anything there speaks against it, the call stays.

const (
	// maxInlined bounds the bodies that one call leads to, which can double at each level.
	maxInlined = 100
	// maxRepeatedSize bounds the nodes of an argument that a body may evaluate more than once.
	maxRepeatedSize = 10
)

// Inlining is a call whose function consists of one SELECT.
type Inlining struct {
	Call   *plan.Expr
	Select *pg.SelectStmt
	calls  *CallBinder
	body   *build.SQLBody
	// uses counts the mentions of each input.
	uses []int
}

// Inlining returns nil unless an expression is a call for which its body might stand.
func (b *CallBinder) Inlining(e *plan.Expr) *Inlining {
	if e.Op != plan.Call || e.Function.Stored == nil || !b.names.Inlines() {
		return nil
	}
	if len(b.open) == 0 {
		b.inlined = 0
	}
	routine := e.Function.Stored.Routine
	if !isTransparent(routine) || slices.Contains(b.open, routine) || b.inlined >= maxInlined || !areRepeatable(e.Args) {
		return nil
	}
	body := build.NewSQLBody(routine, e.Function.Stored.ParameterTypes())
	statements, err := body.Parse()
	if err != nil || len(statements) != 1 {
		return nil
	}
	stmt := syntax.WithoutReturn(statements[0]).GetSelectStmt()
	if stmt == nil || grammar.Check(statements[0], nil, true) != nil {
		return nil
	}
	return &Inlining{Call: e, Select: stmt, calls: b, body: body}
}

// isTransparent reports whether a call does nothing but run SQL as its caller would.
func isTransparent(routine *schema.Routine) bool {
	isSQLFunction := routine.Language == schema.LanguageSQL && routine.Kind == schema.Function
	return isSQLFunction && !routine.SecurityDefiner && routine.Settings == nil && routine.Result.Domain == 0
}

func areRepeatable(args []*plan.Expr) bool {
	return !plan.UsageOf(args...).Volatile() && !hasSubquery(args)
}

func hasSubquery(exprs []*plan.Expr) (found bool) {
	plan.Walk(exprs, func(e *plan.Expr) { found = found || e.Query != nil })
	return found
}

// Try binds the body with the resolver of a trial, and reports whether that speaks for inlining it.
func (in *Inlining) Try(trial *lookup.Resolver, bind func() (plan.Usage, bool)) bool {
	trial.ContinueText(in.calls.names)
	in.uses = make([]int, len(in.Call.Args))
	variables := in.variables(func(v *build.Variable) { in.uses[v.Slot]++ })
	fits, _ := lookup.WithinBody(trial, in.body.Routine.Standard, variables, func() (bool, error) {
		usage, ok := bind()
		return ok && !usage.Locks && usage.Volatility <= in.Call.Function.Volatility, nil
	})
	for i, arg := range in.Call.Args {
		size := 0
		plan.Walk([]*plan.Expr{arg}, func(*plan.Expr) { size++ })
		fits = fits && (in.uses[i] <= 1 || size <= maxRepeatedSize)
	}
	return fits && !trial.Effects.WritesRows()
}

// Bind binds the body into the statement.
func (in *Inlining) Bind(bind func() error) error {
	b := in.calls
	b.inlined++
	b.open = append(b.open, in.body.Routine)
	defer func() { b.open = b.open[:len(b.open)-1] }()
	b.NoteInlined(in.Call.Function)
	variables := in.variables(func(v *build.Variable) { v.Argument = in.Call.Args[v.Slot] })
	_, err := lookup.WithinBody(b.names, in.body.Routine.Standard, variables, func() (bool, error) { return true, bind() })
	return err
}

func (in *Inlining) variables(found func(*build.Variable)) *build.Body {
	find := func(name []string) (*build.Variable, error) {
		v := in.body.Find(name)
		if v != nil {
			found(v)
		}
		return v, nil
	}
	return &build.Body{Find: find, Conflict: build.UseColumn}
}

// asInput returns a copy of an argument that looks to the body as the parameter would.
func asInput(argument, parameter *plan.Expr) *plan.Expr {
	e := copyOf(argument)
	e.Domain = parameter.Domain
	e.Collation = plan.CollationOf(parameter)
	return e
}

func copyOf(e *plan.Expr) *plan.Expr {
	copied := *e
	copied.Args = slices.Clone(e.Args)
	for i, arg := range e.Args {
		copied.Args[i] = copyOf(arg)
	}
	return &copied
}

// inlineScalar returns the body of a function that is one expression over its inputs, or else the call.
func (b *CallBinder) inlineScalar(call *plan.Expr) (e *plan.Expr, err error) {
	in := b.Inlining(call)
	if in == nil || !in.isExpression() || b.isInDefinitionOfTable(in.body.Routine) {
		return call, nil
	}
	trial := b.NewTrial(b.Request)
	fits := in.Try(trial.names, func() (plan.Usage, bool) {
		value, err := in.value(trial)
		if value == nil || err != nil {
			return plan.Usage{}, false
		}
		for i := 0; in.body.Routine.Strict && i < len(in.uses); i++ {
			in.uses[i]++
		}
		return plan.UsageOf(value), !hasSubquery([]*plan.Expr{value})
	})
	if !fits {
		return call, nil
	}
	err = in.Bind(func() (err error) {
		e, err = in.value(b.Binder)
		return err
	})
	if err != nil {
		return nil, err
	}
	if in.body.Routine.Strict {
		e = unlessNull(call.Args, e)
	}
	return plan.NewExpr(plan.Relabel, call.Type, e), nil // so that nothing takes it for a column or a constant as written
}

func (in *Inlining) isExpression() bool {
	t := in.Call.Type
	isScalar := !in.body.Routine.ReturnsSet && !t.IsRecord() && t.Category != types.CategoryPseudo
	return isScalar && len(in.Select.TargetList) == 1 && syntax.RefuseOtherFields(in.Select, "target_list", "limit_option", "op") == nil
}

// isInDefinitionOfTable reports whether an index might have the call, in which case a query must keep it to match.
func (b *CallBinder) isInDefinitionOfTable(routine *schema.Routine) bool {
	return routine.Volatility == schema.Immutable && slices.ContainsFunc(b.Catalog.Users(routine.ID), func(user schema.Object) bool {
		_, isTable := user.(*schema.Table)
		return isTable
	})
}

// value binds the body's one expression. It returns nil if that cannot be the result.
func (in *Inlining) value(b *Binder) (*plan.Expr, error) {
	outputs, err := b.Targets(&scope.Scope{Clause: "an inlined function"}, in.Select.TargetList)
	if err != nil || len(outputs) != 1 {
		return nil, err
	}
	if err := b.coerce.TypeOutputs(outputs); err != nil {
		return nil, err
	}
	return b.coerce.Convert(outputs[0].Expr, in.Call.Type, types.NoModifier, functions.Assignment)
}

// unlessNull returns a value that is NULL if any of the arguments is.
func unlessNull(args []*plan.Expr, value *plan.Expr) *plan.Expr {
	null := plan.NewConst(value.Type, types.Null)
	var branches []*plan.Expr
	for _, arg := range args {
		branches = append(branches, plan.NewExpr(plan.IsNull, types.Bool, copyOf(arg)), copyOf(null))
	}
	if branches == nil {
		return value
	}
	return plan.NewExpr(plan.Case, value.Type, append(branches, value)...)
}
