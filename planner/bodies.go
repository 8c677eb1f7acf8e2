package planner

import (
	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/proto"

	"github.com/eddydb/eddy/planner/bind"
	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/bind/lookup"
	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/planner/utility"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// What a Request says of the routine in whose body its statement stands.
type (
	Body     = build.Body
	Variable = build.Variable
	Part     = build.Part
	Conflict = build.Conflict

	SQLBody           = build.SQLBody
	StandardStatement = build.StandardStatement
)

// NewSQLBody returns the body of a routine in SQL, for a type of each of its parameters.
func NewSQLBody(routine *schema.Routine, parameters []schema.ValueType) *SQLBody {
	return build.NewSQLBody(routine, parameters)
}

// The values of a Conflict.
const (
	RefuseConflict = build.RefuseConflict
	UseVariable    = build.UseVariable
	UseColumn      = build.UseColumn
)

// planInBody plans a SELECT to which a Body gives another meaning. It returns nil for any other statement.
func planInBody(b *bind.Binder, node *pg.Node) (plan.Statement, error) {
	stmt := node.GetSelectStmt()
	switch {
	case b.Body == nil || stmt == nil || syntax.IntoClause(stmt) != nil:
		return nil, nil
	case b.Body.Standard != nil:
		standard := b.Body.Standard
		node = syntax.WithoutReturn(proto.Clone(standard.Node).(*pg.Node))
		return lookup.WithinBody(b.Names, standard.Text, b.Body, func() (plan.Statement, error) { return b.QueryOrWrite(node) })
	case b.Body.Cursor != nil:
		return utility.OpenCursor(b, *b.Body.Cursor, stmt)
	case b.Body.Part != nil:
		return replacePart(b, stmt)
	}
	return nil, nil
}

func replacePart(b *bind.Binder, stmt *pg.SelectStmt) (plan.Statement, error) {
	if len(stmt.TargetList) != 1 || stmt.FromClause != nil || stmt.TargetList[0].GetResTarget().Name != "" {
		return nil, sqlerr.New(sqlerr.SyntaxError, "syntax error in the target of an assignment").At(0)
	}
	whole, path, err := b.Exprs.PartOfVariable(stmt.TargetList[0].GetResTarget().Val, b.Body.Part.Names)
	if err != nil {
		return nil, err
	}
	steps, err := b.Exprs.Paths.Steps(&scope.Scope{Clause: "assignments"}, whole.Type, whole.Modifier, path)
	if err != nil {
		return nil, syntax.Placed(err, 0)
	}
	value, err := b.Exprs.Variable(b.Body.Part.Value)
	if err != nil {
		return nil, err
	}
	part := schema.ValueType{Type: whole.Type, Modifier: whole.Modifier}
	for _, step := range steps {
		part = schema.ValueType{Type: step.Read.Result, Modifier: step.Modifier}
	}
	value, err = convert(b, value, part)
	if err != nil {
		return nil, err
	}
	replaced, err := b.Exprs.Paths.Replace(whole, steps, value)
	if err != nil {
		return nil, err
	}
	replaced, err = b.Domains.Check(replaced, whole.Domain)
	if err != nil {
		return nil, err
	}
	return selectOne(b, replaced), nil
}

// selectOne returns the query of one value.
func selectOne(b *bind.Binder, e *plan.Expr) *plan.Query {
	b.Plan.Tag = "SELECT"
	b.Plan.Result = []plan.ResultColumn{plan.NewResultColumn("", e.Type)}
	return &plan.Query{Root: b.Optimize(build.OneRow()), Output: []*plan.Expr{e}}
}

// Conversion plans a query of one value: its first parameter, assigned to a variable of another type.
func Conversion(request Request, from *types.Type, to schema.ValueType) (_ *plan.Plan, err error) {
	defer sqlerr.Catch(&err)
	b := bind.New(request)
	if from.IsEnum() {
		from = b.Catalog.Current(from)
	}
	if to.Type.IsEnum() {
		to.Type = b.Catalog.Current(to.Type)
	}
	e, err := convert(b, plan.NewExpr(plan.Param, from), to)
	if err != nil {
		return nil, err
	}
	b.Plan.Statement = selectOne(b, e)
	b.Optimizer.Finish()
	return b.FinishPlan(), nil
}

// convert applies an assignment's cast or, as PL/pgSQL does where there is none, reads the value's text.
func convert(b *bind.Binder, e *plan.Expr, to schema.ValueType) (*plan.Expr, error) {
	converted, err := b.Coerce.Convert(e, to.Type, to.Modifier, functions.Assignment)
	if converted == nil && err == nil {
		converted, err = b.Coerce.Convert(build.Call(throughText(e.Type, to.Type), e), to.Type, to.Modifier, functions.Assignment)
	}
	if err != nil {
		return nil, err
	}
	return b.Domains.Check(converted, to.Domain)
}

func throughText(from, to *types.Type) *functions.Function {
	read := func(ctx *functions.Context, args []types.Value) (types.Value, error) {
		return to.Parse(&ctx.Env, from.Text(&ctx.Env, args[0]))
	}
	return &functions.Function{Name: to.Name, Result: to, Volatility: functions.Stable, Scalar: read}
}

// Assignable reports whether there is an assignment's cast from one type to another.
func Assignable(request Request, from, to *types.Type) bool {
	converted, _ := bind.New(request).Coerce.Convert(plan.NewExpr(plan.Param, from), to, types.NoModifier, functions.Assignment)
	return converted != nil
}

// IsAnalyzed reports whether the names in a statement of a SQL function are looked up when that is created.
func IsAnalyzed(statement *parser.Statement) bool {
	tree, _ := statement.Parse()
	standard, ok := tree.(*parser.Standard)
	return ok && (syntax.IsQueryOrWrite(standard.Node) || standard.Node.GetCallStmt() != nil)
}

// IsSelectInto reports whether a statement is a SELECT that makes a table.
func IsSelectInto(statement *parser.Statement) bool {
	tree, _ := statement.Parse()
	standard, ok := tree.(*parser.Standard)
	return ok && standard.Node.GetSelectStmt() != nil && syntax.IntoClause(standard.Node.GetSelectStmt()) != nil
}
