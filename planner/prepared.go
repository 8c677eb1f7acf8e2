package planner

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// Prepared is what an EXECUTE needs of the statement that it names.
type Prepared struct {
	// Statement is nil if it is empty.
	Statement    *parser.Statement
	Params       []*types.Type
	ParamDomains []schema.ID
}

// inParamDomain returns e as a checked value of the domain that parameter i was declared as, if any.
func (b *binder) inParamDomain(e *plan.Expr, domains []schema.ID, i int) (*plan.Expr, error) {
	if i >= len(domains) || domains[i] == 0 {
		return e, nil
	}
	return b.inDomain(e, domains[i])
}

func (b *binder) prepare(stmt *pg.PrepareStmt) (plan.Statement, error) {
	prepare := &plan.Prepare{Name: stmt.Name, Offset: b.Statement.AfterKeyword("as")}
	b.plan.Tag = "PREPARE"
	b.plan.Params = nil
	b.plan.Transient = true
	prepare.SQL = b.Statement.Text[prepare.Offset:]
	var err error
	prepare.Params, err = each(stmt.Argtypes, func(node *pg.Node) (*types.Type, error) {
		if name, _ := builtinName(node.GetTypeName().Names); name == types.Unknown.Name {
			return nil, nil
		}
		t, _, err := b.resolveType(node.GetTypeName())
		return t, err
	})
	for _, node := range stmt.Argtypes {
		prepare.ParamDomains = append(prepare.ParamDomains, b.domainNamed(node.GetTypeName()))
	}
	return prepare, err
}

const executeClause = "EXECUTE parameters"

func (b *binder) execute(stmt *pg.ExecuteStmt) (*plan.Execute, error) {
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
		arg, err := b.expr(&scope{clause: executeClause}, stmt.Params[i])
		if err != nil {
			return nil, err
		}
		converted, err := b.convert(arg, b.Catalog.Current(t), types.NoModifier, functions.Assignment)
		if err != nil {
			return nil, err
		}
		if converted == nil {
			return nil, sqlerr.New(sqlerr.DatatypeMismatch, "parameter $%d of type %s cannot be coerced to the expected type %s", i+1, arg.Type, t).
				WithHint("You will need to rewrite or cast the expression.").At(startOf(arg))
		}
		checked, err := b.inParamDomain(converted, prepared.ParamDomains, i)
		if err != nil {
			return nil, err
		}
		execute.Args = append(execute.Args, checked)
	}
	b.plan.Transient = true
	return execute, nil
}

// inline binds a statement that stands inside another. For an EXECUTE that is the prepared
// one, with the arguments in place of its parameters.
func (b *binder) inline(node *pg.Node, bind func(*pg.Node) (plan.Statement, error)) (plan.Statement, error) {
	stmt := node.GetExecuteStmt()
	if stmt == nil {
		return bind(node)
	}
	execute, err := b.execute(stmt)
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
			return nil, unplaced(err)
		}
	}
	standard, ok := tree.(*parser.Standard)
	if !ok || !isQueryOrWrite(standard.Node) {
		return nil, sqlerr.Unsupported("EXECUTE of this kind of statement inside another")
	}
	b.inlined = execute
	statement, err := bind(standard.Node)
	return statement, unplaced(err)
}

func isQueryOrWrite(node *pg.Node) bool {
	switch n := node.Node.(type) {
	case *pg.Node_SelectStmt:
		return intoClause(n.SelectStmt) == nil
	case *pg.Node_InsertStmt, *pg.Node_UpdateStmt, *pg.Node_DeleteStmt, *pg.Node_MergeStmt:
		return true
	}
	return false
}
