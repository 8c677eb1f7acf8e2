package bind

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// Execute binds the arguments of an EXECUTE.
func (b *Binder) Execute(stmt *pg.ExecuteStmt) (*plan.Execute, error) {
	prepared, err := b.Prepared(stmt.Name)
	if err != nil {
		return nil, err
	}
	params := prepared.Params
	if len(params) != len(stmt.Params) && len(params) > 0 {
		return nil, sqlerr.New(sqlerr.SyntaxError, "wrong number of parameters for prepared statement \"%s\"", stmt.Name).
			WithDetail("Expected %d parameters but got %d.", len(params), len(stmt.Params))
	}
	execute := &plan.Execute{Name: stmt.Name}
	for i, t := range params {
		arg, err := b.Exprs.Bind(&scope.Scope{Clause: scope.ExecuteClause}, stmt.Params[i])
		if err != nil {
			return nil, err
		}
		converted, err := b.Coerce.Convert(arg, b.Catalog.Current(t), types.NoModifier, functions.Assignment)
		if err != nil {
			return nil, err
		}
		if converted == nil {
			const message = "parameter $%d of type %s cannot be coerced to the expected type %s"
			return nil, sqlerr.New(sqlerr.DatatypeMismatch, message, i+1, arg.Type, t).
				WithHint("You will need to rewrite or cast the expression.").At(build.StartOf(arg))
		}
		checked, err := b.Domains.CheckParam(converted, prepared.ParamDomains, i)
		if err != nil {
			return nil, err
		}
		execute.Args = append(execute.Args, checked)
	}
	b.Plan.Transient = true
	return execute, nil
}

// Inline binds a statement that stands inside another. For an EXECUTE that is the prepared
// one, with the arguments in place of its parameters.
func (b *Binder) Inline(node *pg.Node, bind func(*pg.Node) (plan.Statement, error)) (plan.Statement, error) {
	stmt := node.GetExecuteStmt()
	if stmt == nil {
		return bind(node)
	}
	execute, err := b.Execute(stmt)
	if err != nil {
		return nil, err
	}
	if plan.UsageOf(execute.Args...).Volatile() {
		return nil, sqlerr.Unsupported("a volatile argument of EXECUTE inside another statement")
	}
	prepared, _ := b.Prepared(stmt.Name) // execute has found it
	var tree parser.Tree
	if prepared.Statement != nil {
		tree, err = prepared.Statement.Parse()
		if err != nil {
			return nil, syntax.Unplaced(err)
		}
	}
	standard, ok := tree.(*parser.Standard)
	if !ok || !syntax.IsQueryOrWrite(standard.Node) {
		return nil, sqlerr.Unsupported("EXECUTE of this kind of statement inside another")
	}
	b.Literals.Inlined = execute
	statement, err := bind(standard.Node)
	return statement, syntax.Unplaced(err)
}
